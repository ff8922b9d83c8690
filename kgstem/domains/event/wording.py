"""Evidence from the words of two listings. Publishers put the venue, the performer and the work wherever they like."""

# Polars takes a series of patterns in `str.contains`, though its annotations do not say so.
# mypy: disable-error-code="arg-type"

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from rapidfuzz import fuzz

from kgstem.arrays import runs, spans
from kgstem.domains.event.lexicon import FORMS, NO_PLACE, VARIANTS, listed
from kgstem.fields.kind import Evidence
from kgstem.fields.language.normalise import normalise
from kgstem.fields.language.words import IS_GENERIC, MAX_WORDS, Words, align, pairwise
from kgstem.matching import Comparison

_BREAK = r"[|(){}\[\]:,/@!?+•·–—：（）《》「」【】]|\s-+\s"
_MOST_VALUES = 8
_MOST_LETTERS = 200
_DESCRIPTION_WORDS = 40


def _divided(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part / np.where(whole > 0, whole, np.nan)


@dataclass(frozen=True)
class Phrases:
    """For each pair, the words of one listing's field. Where it has none, a blank word of no weight stands in."""

    words: Words
    weights: np.ndarray

    @cached_property
    def stems(self) -> pl.Series:
        """A word's start if it is long enough to be inflected, else all of it."""
        return " " + (self.words.text + " ").str.head(6)

    def within(self, texts: pl.Series) -> np.ndarray:
        return texts.gather(self.words.owner).str.contains(self.stems, literal=True).to_numpy()

    def among(self, lexicon: str) -> np.ndarray:
        return self.words.text.is_in(listed(lexicon)).to_numpy()

    def weight(self, which: np.ndarray | bool = True) -> np.ndarray:
        return self.words.total(self.weights * which)

    def rarest(self, which: np.ndarray) -> np.ndarray:
        return self.words.most(self.weights * which)

    def count(self, which: np.ndarray | bool = True) -> np.ndarray:
        return self.words.total((self.weights > 0) * which)

    def share(self, found: np.ndarray, among: np.ndarray | bool = True) -> np.ndarray:
        """By weight; NaN where there are no such words."""
        return _divided(self.weight(self.weights * found * among), self.weight(self.weights * among))

    def plain_share(self, found: np.ndarray, among: np.ndarray | bool = True) -> np.ndarray:
        """All words count alike: a busy venue's name is common, yet names it."""
        return _divided(self.count(found * among), self.count(among))


class Listings:
    """The texts of one end of each pair."""

    def __init__(self, comparison: Comparison, fields: dict[str, str], rows: np.ndarray) -> None:
        self.comparison, self.fields, self.rows = comparison, fields, rows
        self.texts = {role: self._joined(role) for role in ("label", "venue", "address", "town", "performer")}
        self.texts["description"] = self._joined("description")
        self.place = self.texts["venue"] + self.texts["address"] + self.texts["town"] + self._joined("country")
        self.named = self.texts["label"] + self.texts["performer"]

    def _joined(self, role: str) -> pl.Series:
        """All of a field's values in one text, with a space at each end."""
        column = self.comparison.entities.columns.get(self.fields.get(role, ""))
        if column is None or not len(column.lines):
            return pl.repeat(" ", len(self.rows), eager=True)
        rows, which = np.unique(self.rows, return_inverse=True)
        owner, at = spans(column.starts[rows], np.minimum(column.lengths[rows], _MOST_VALUES))
        values = pl.DataFrame({"owner": owner, "norm": column.lines["norm"].gather(at)})
        joined = values.group_by("owner", maintain_order=True).agg(norm=" " + pl.col("norm").str.join(" ") + " ")
        return pl.repeat(" ", len(rows), eager=True).scatter(joined["owner"], joined["norm"]).gather(which)

    def phrases(self, role: str, limit: int = MAX_WORDS, texts: pl.Series | None = None) -> Phrases:
        words = Words((self.texts[role] if texts is None else texts).str.strip_chars(" "), limit)
        tallies = self.comparison.statistics.get(self.fields.get(role, ""))
        weights = words.weights(tallies) if tallies and tallies.values else np.zeros(len(words.owner))
        return Phrases(words, weights * (words.text != "").to_numpy())

    def in_parts(self, role: str, lines: np.ndarray, years: np.ndarray | None = None) -> tuple[Phrases, np.ndarray]:
        """The value on each of these lines, or none for -1; and for each word, which part of its value it is in.

        Punctuation divides a value into parts. The event's own year is left out, as only some publishers give it.
        """
        column = self.comparison.entities.columns.get(self.fields.get(role, ""))
        distinct, first, which = np.unique(lines, return_index=True, return_inverse=True)
        values = column.lines["value"] if column else pl.Series(dtype=pl.String)
        year = pl.Series(np.zeros(len(first), int) if years is None else years[first]).cast(pl.String)
        table = pl.DataFrame({"text": values.gather(pl.Series(distinct).replace(-1, None)), "year": year})
        plain = pl.col("text").fill_null("").str.replace_all(r"&#821[12];|&[mn]dash;|</?\w[^<>]*>", "|")
        parts = plain.str.replace_all(r"(\pL\pL)(\d)", "$1 $2").str.replace_all(_BREAK, "|").str.split("|")
        table = table.with_row_index("value").with_columns(parts).explode("text").with_row_index("part")
        words = table.with_columns(text=normalise(table["text"]).str.split(" ")).explode("text")
        is_year = (pl.col("text") == pl.col("year")) | (pl.col("text") == pl.col("year").str.slice(2))
        is_kept = (pl.col("text") != "") & ~is_year
        words = words.filter(is_kept | (~is_kept.any() & (pl.int_range(pl.len()) == 0)).over("value"))
        grouped = words.group_by("value", maintain_order=True).agg(pl.col("text", "part").head(MAX_WORDS))
        phrases = self.phrases(role, texts=grouped["text"].list.join(" ").gather(which))
        part = grouped["part"].gather(which).explode().to_numpy()
        starts, lengths = runs(phrases.words.owner << 32 | part)
        return phrases, np.repeat(np.arange(len(starts)), lengths)


def _closest_lines(comparison: Comparison, name: str | None) -> list[np.ndarray]:
    """For each end of each pair, the line of the value that is most like one of the other's, or -1."""
    ends = comparison.pairs.left, comparison.pairs.right
    if name is None:
        return [np.full(len(comparison), -1) for _ in ends]
    column = comparison.entities.columns[name]
    chosen = [column.first[rows] for rows in ends]
    if not column.is_single:
        owner, *lines = column.line_pairs(*ends)
        a, b = (column.lines["norm"].gather(at) for at in lines)
        best = np.lexsort((-pairwise(a, b, fuzz.token_set_ratio), owner))[runs(owner)[0]]
        for side, at in zip(chosen, lines, strict=True):
            side[owner[best]] = at[best]
    return chosen


def _both_ways(one: Evidence, two: Evidence) -> Evidence:
    ends = {"min": np.fmin, "max": np.fmax}
    return {f"{name}_{end}": pick(one[name], two[name]) for name in one for end, pick in ends.items()}


def _squashed(phrases: Phrases, which: np.ndarray | bool = True) -> pl.Series:
    kept = phrases.words.text.set(pl.Series((phrases.weights == 0) | ~np.asarray(which)), "")
    table = pl.DataFrame({"owner": phrases.words.owner, "text": kept})
    joined = table.group_by("owner", maintain_order=True).agg(pl.col("text").str.join(""))
    return joined["text"].str.head(_MOST_LETTERS)


def _letters(a: pl.Series, b: pl.Series) -> Evidence:
    """For words that are run together, and for scripts that have no spaces."""
    known = np.where(((a != "") & (b != "")).to_numpy(), 0.01, np.nan)
    return {"letters": pairwise(a, b, fuzz.ratio) * known, "letters_within": pairwise(a, b, fuzz.partial_ratio) * known}


def _matched(own: Phrases, other: Phrases, aligned: np.ndarray) -> np.ndarray:
    """From 0 to 1 for each word: whether the other has it, misspelt, inside a compound, or as initials."""
    words, letters = own.words, own.words.text.str.len_bytes().to_numpy()
    inside = _squashed(other).gather(words.owner).str.contains(words.text, literal=True).to_numpy()
    ends_a_word = (other.words.norm + " ").gather(words.owner).str.contains(words.text + " ", literal=True).to_numpy()
    initials = other.words.norm.str.replace_all(r"(\S)\S* ?", "$1").gather(words.owner)
    is_acronym = initials.str.contains(words.text, literal=True).to_numpy()
    loose = np.select([inside & (letters > 3), (inside & (letters > 2)) | ends_a_word | is_acronym], [0.9, 0.7], 0)
    is_strict = words.is_number | own.among(VARIANTS) | (letters < 2)
    return np.where(is_strict, aligned == 1, np.maximum(aligned, loose))


def _beside(part: np.ndarray, shared: np.ndarray) -> np.ndarray:
    """A word left over beside shared ones changes their meaning. A whole part left over is often just a subtitle."""
    return np.bincount(part, shared, len(part))[part] > 0


def titles(left: Listings, right: Listings, years: list[np.ndarray]) -> Evidence:
    lines = _closest_lines(left.comparison, left.fields.get("label"))
    (a, parts_a), (b, parts_b) = left.in_parts("label", lines[0], years[0]), right.in_parts("label", lines[1], years[1])
    aligned_a, aligned_b = align(a.words, b.words)
    place = left.place + right.place
    subjects = [~title.within(place) & ~title.among(FORMS) for title in (a, b)]
    one = _title(a, parts_a, subjects[0], _matched(a, b, aligned_a), left, right)
    two = _title(b, parts_b, subjects[1], _matched(b, a, aligned_b), right, left)
    subject = _letters(_squashed(a, subjects[0]), _squashed(b, subjects[1]))
    whole = _letters(_squashed(a), _squashed(b)) | {"equal": (a.words.norm == b.words.norm).to_numpy()}
    return _both_ways(one, two) | whole | {f"subject_{name}": values for name, values in subject.items()}


def _title(
    title: Phrases, part: np.ndarray, subject: np.ndarray, found: np.ndarray, own: Listings, other: Listings
) -> Evidence:
    """`subject` marks the words that say what is on, rather than where or in what form."""
    words, left = title.words, found < 0.5
    named = title.within(other.named) | title.within(own.texts["performer"]) & (found > 0)
    described = title.within(other.texts["description"])
    unexplained = subject & left & ~named
    tallies = own.comparison.statistics.get(own.fields.get("label", ""))
    counts = np.log(tallies.of("word", words.hash)) if tallies else np.zeros(len(left))
    rarest, rarest_shared = (9 - words.most((9 - counts.clip(0, 6)) * which) for which in (True, subject & ~left))
    return {
        "words": np.log1p(title.count()),
        "subject_words": np.log1p(title.count(subject)),
        "found": title.share(found),
        "found_exactly": title.plain_share(found == 1, subject),
        "subject_found": title.share(found, subject),
        "subject_named": title.share(np.maximum(found, named), subject),
        "subject_described": title.share(np.maximum(found, named | described), subject),
        "first_part_found": title.share(found, part == part[words.starts][words.owner]),
        "shared": np.minimum(title.weight(found * subject), 4),
        "rarest_shared": title.rarest(found * subject),
        "left": np.minimum(title.weight(unexplained), 4),
        "rarest_left": title.rarest(unexplained),
        "left_beside_shared": np.minimum(title.count(unexplained & _beside(part, subject & ~left)), 3),
        "form_left": title.count(left & title.among(FORMS)) > 0,
        "place_left": title.rarest(left & title.within(own.place) & ~title.within(other.place)),
        "number_left": title.count(left & (words.is_number | (words.text.str.len_bytes().to_numpy() == 1))) > 0,
        "variant_left": title.count(left & title.among(VARIANTS)) > 0,
        "log_namesakes": np.minimum(rarest, 4),
        # The name of a festival or a series is in more titles than this one's own words are.
        "shared_spread": np.where(rarest_shared < 9, np.minimum(rarest_shared - rarest, 4), np.nan),
    }


def places(left: Listings, right: Listings) -> Evidence:
    lines = _closest_lines(left.comparison, left.fields.get("venue"))
    (a, parts_a), (b, parts_b) = left.in_parts("venue", lines[0]), right.in_parts("venue", lines[1])
    a, b = (Phrases(venue.words, venue.weights * ~venue.among(NO_PLACE)) for venue in (a, b))
    aligned_a, aligned_b = align(a.words, b.words)
    one = _place(a, parts_a, _matched(a, b, aligned_a), left, right)
    two = _place(b, parts_b, _matched(b, a, aligned_b), right, left)
    # A word that one listing lacks says nothing if that listing names no place at all.
    for own, other in ((one, two), (two, one)):
        for name in [name for name in own if name.endswith("found")]:
            own[name] = np.where(other["given"] | (own[name] > 0), own[name], np.nan)
    return _both_ways(one, two) | _letters(_squashed(a), _squashed(b))


def _place(venue: Phrases, part: np.ndarray, aligned: np.ndarray, own: Listings, other: Listings) -> Evidence:
    address, town, anywhere = own.phrases("address"), own.phrases("town"), other.place + other.texts["label"]
    found, in_address = np.maximum(aligned, venue.within(anywhere)), address.within(anywhere)
    is_name = (venue.words.flags & IS_GENERIC == 0) & ~venue.words.is_number
    is_first = part == part[venue.words.starts][venue.words.owner]
    both = (venue, found), (address, in_address)
    has_town = (other.texts["town"] != " ").to_numpy()
    same_town = town.plain_share(town.within(anywhere))
    return {
        "given": venue.count() + address.count() > 0,
        "venue_words": np.log1p(venue.count()),
        "venue_found": venue.share(found),
        "name_found": venue.plain_share(found, is_name),
        "first_part_found": venue.plain_share(found, is_name & is_first),
        "first_word_found": np.where(venue.count() > 0, found[venue.words.starts], np.nan),
        "last_word_found": np.where(venue.count() > 0, found[venue.words.starts + venue.words.lengths - 1], np.nan),
        "left_beside_shared": venue.count(is_name & (found < 0.5) & _beside(part, found >= 0.5)) > 0,
        "names_a_building": venue.count(~is_name) > 0,
        "address_found": address.share(in_address),
        "same_town": np.where(has_town | (same_town > 0), same_town, np.nan),
        "shared": np.minimum(sum(phrases.weight(phrases.weights * at) for phrases, at in both), 2),
        "left": np.minimum(sum(phrases.weight(phrases.weights * (at < 0.5)) for phrases, at in both), 2),
        "number_shared": sum(phrases.count(phrases.words.is_number & (at == 1)) for phrases, at in both) > 0,
        "number_left": sum(phrases.count(phrases.words.is_number & (at < 1)) for phrases, at in both) > 0,
    }


def details(left: Listings, right: Listings) -> Evidence:
    """Performers and descriptions."""
    return _both_ways(_details(left, right), _details(right, left))


def _details(own: Listings, other: Listings) -> Evidence:
    performer, description = own.phrases("performer"), own.phrases("description", _DESCRIPTION_WORDS)
    has = {role: np.where((other.texts[role] != " ").to_numpy(), 1, np.nan) for role in ("performer", "description")}
    named, in_description = performer.within(other.named), description.within(other.texts["description"])
    return {
        "has_performer": performer.count() > 0,
        "has_description": description.count() > 0,
        "same_performer": performer.share(performer.within(other.texts["performer"])) * has["performer"],
        "performer_named": performer.share(named),
        "performer_described": performer.share(named | performer.within(other.texts["description"])),
        "performer_rarity": performer.rarest(named),
        "description_found": description.share(in_description) * has["description"],
        "description_rarity": description.rarest(in_description) * has["description"],
    }
