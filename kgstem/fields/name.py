"""The `name` kind: what a thing is called."""

# Polars takes a series of patterns in `str.contains`, though its annotations do not say so.
# mypy: disable-error-code="arg-type"

import numpy as np
import polars as pl
from rapidfuzz import fuzz
from rapidfuzz.distance import Indel, JaroWinkler

from kgstem.arrays import slices
from kgstem.fields.kind import Estimator, Evidence, Rule
from kgstem.fields.language.generic import IS_GENERIC, IS_MARK, MIX, generic_words
from kgstem.fields.language.normalise import HAN
from kgstem.fields.language.signatures import Overlap
from kgstem.fields.language.sorts import ANY_SORT, FAMILY_BITS, sorts_in, with_relatives
from kgstem.fields.language.words import MAX_WORDS, Words, agreement, align, pairwise, sounds
from kgstem.fields.statistics import Tallies
from kgstem.fields.text import Text, rare_word_keys
from kgstem.options import ReadOptions

MAX_LETTERS = 200
_ACRONYM_LETTERS = 6
_HOSTS = sum(
    FAMILY_BITS[family]
    for family in ("culture", "library", "education", "health", "complex", "transit", "airport", "worship", "sight")
)
_AMENITIES = FAMILY_BITS["food"] | FAMILY_BITS["shop"] | FAMILY_BITS["part"]
LATIN, OTHER_LETTERS, CHARACTERS = range(3)
_HOST = r"@| (?:at|At|AT|in|inside) "
_BREAK = rf"{_HOST}|[(\[|,（]| [-–—/:] |: "


def _squashed(norm: pl.Series) -> pl.Series:
    return norm.str.replace_all(" ", "", literal=True).str.head(MAX_LETTERS)


def _whole(words: Words) -> np.ndarray:
    """One hash for the name, whatever the order of its words."""
    return np.add.reduceat(words.hash, words.starts) * MIX if words.size else words.hash


def _first_in_row(rows: np.ndarray, hashes: np.ndarray) -> np.ndarray:
    return pl.Series(hashes + rows.astype(np.uint64) * MIX).is_first_distinct().to_numpy()


def _of_words(norm: pl.Series) -> pl.DataFrame:
    """The sorts that are `named`, and a bit for each of the `initials`."""
    words = Words(norm)
    initials = np.zeros(words.size, np.uint32)
    np.bitwise_or.at(initials, words.owner, _letter_bits(words.ends[0]))
    return pl.DataFrame({"named": words.sorts() & ANY_SORT, "initials": initials})


def _letter_bits(letters: np.ndarray) -> np.ndarray:
    return np.uint32(1) << (letters & 31).astype(np.uint32)


def _acronyms(norm: pl.Series) -> np.ndarray:
    """A bit for each letter of the names that are short enough to be acronyms."""
    short = (norm.str.len_bytes() <= 2 * _ACRONYM_LETTERS).arg_true()
    squashed = _squashed(norm.gather(short))
    fits = squashed.str.len_bytes().is_between(3, _ACRONYM_LETTERS)
    padded = (squashed + squashed).filter(fits).str.head(_ACRONYM_LETTERS)
    letters = np.frombuffer(padded.str.join().item().encode(), np.uint8).reshape(-1, _ACRONYM_LETTERS)
    bits = np.zeros(len(norm), np.uint32)
    bits[short.filter(fits).to_numpy()] = np.bitwise_or.reduce(_letter_bits(letters), axis=1)
    return bits


def _scripts(values: pl.Series) -> np.ndarray:
    scripts = np.full(len(values), LATIN, np.int8)
    foreign = (values.str.len_bytes() != values.str.len_chars()).arg_true().to_numpy()
    for script, letters in ((OTHER_LETTERS, r"[\pL--\p{Latin}--\p{Common}]"), (CHARACTERS, f"[{HAN}]")):
        scripts[foreign[values.gather(foreign).str.contains(letters).to_numpy()]] = script
    return scripts


class Name(Text):
    rule = Rule("token_sort", tolerance=0.25, low=0.02, high=0.9, weight=2)
    has_words = needs_context = True
    not_compared = (*Text.not_compared, "initials", "sorts")
    max_words = MAX_WORDS

    def parse(self, raw: pl.DataFrame, options: ReadOptions) -> pl.DataFrame:
        """`head` counts the words before a bracket, dash or "at"; those after it tend to say where the thing is."""
        lines = super().parse(raw, options)
        broken = lines["value"].str.contains(_BREAK).arg_true()
        values = lines["value"].gather(broken)
        heads = self.normalised(values.str.extract(rf"(?s)^(.*?)(?:{_BREAK})"))
        words = np.where(heads == "", MAX_WORDS, heads.str.count_matches(" ", literal=True).clip(0, MAX_WORDS) + 1)
        head, hosted = np.full(len(lines), MAX_WORDS, np.uint8), np.zeros(len(lines), bool)
        head[broken], hosted[broken] = words, values.str.contains(_HOST)
        of_words = pl.concat(_of_words(lines["norm"][part]) for part in slices(len(lines)))
        lines = lines.with_columns(*of_words, head=head, hosted=hosted, script=_scripts(lines["value"]))
        if lines["row"].n_unique() == len(lines):
            return lines
        # Among dozens of translations, one looks like a generic word by chance.
        return lines.with_columns(pl.col("named") * (4 * pl.len().over("row", "named") >= pl.len().over("row")))

    def normalised(self, values: pl.Series) -> pl.Series:
        return generic_words().split_compounds(super().normalised(values))

    def prepared(self, values: pl.Series) -> pl.Series:
        return generic_words().space_out(values)

    def complete(self, lines: pl.DataFrame, siblings: dict[str, pl.DataFrame], size: int) -> pl.DataFrame:
        stated = sorts_in(siblings.values(), "stated", size)[lines["row"].to_numpy()]
        return lines.with_columns(sorts=lines["named"].to_numpy() | stated)

    def terms(self, lines: pl.DataFrame) -> dict[str, np.ndarray]:
        words, near = Words(lines["norm"]), lines["near"].to_numpy()
        rows, hashes, owner, names = lines["row"].to_numpy(), words.hash, words.owner, _whole(words)
        if (rows[1:] == rows[:-1]).any():  # an entity's names are no namesakes of one another
            once = _first_in_row(rows[owner], hashes)
            hashes, owner, names = hashes[once], owner[once], names[_first_in_row(rows, names)]
        return {"word": hashes, "name": names, "word_near": hashes ^ near[owner]}

    def keys(self, lines: pl.DataFrame, tallies: Tallies) -> pl.DataFrame:
        words, squashed = Words(lines["norm"]), _squashed(lines["norm"])
        # One typing error, or a space more or less, spoils the start or the end but not both.
        more = _whole(words), squashed.str.head(6).hash(1), squashed.str.tail(6).hash(2)
        short = pl.DataFrame({"row": lines["row"], "key": squashed}).filter(squashed.str.len_bytes() < 12)
        ends = pl.col("key").str.head(3).hash(1), pl.col("key").str.tail(3).hash(2)
        found = [lines.select("row", key=key) for key in more] + [short.select("row", end) for end in ends]
        return pl.concat([rare_word_keys(lines, words, tallies, 3), *found])

    def estimator(self, lines: pl.DataFrame, tallies: Tallies) -> Estimator:
        overlap, sorts = Overlap(lines), lines["sorts"].to_numpy()
        initials, acronyms = lines["initials"].to_numpy(), _acronyms(lines["norm"])

        def log_odds(left: np.ndarray, right: np.ndarray) -> np.ndarray:
            shorter, longer = overlap(left, right)
            spelt = 5 * shorter + 3 * longer - 3.5
            for short, long in ((left, right), (right, left)):
                at = np.flatnonzero(acronyms[short])
                at = at[
                    np.bitwise_count(acronyms[short[at]] & initials[long[at]])
                    >= np.bitwise_count(acronyms[short[at]]).clip(3, 4)
                ]
                spelt[at] = np.maximum(spelt[at], 1)
            # Two names of one sort of place may be translations.
            return np.maximum(spelt, np.minimum(spelt + 2.2, 0), where=sorts[left] & sorts[right] > 0, out=spelt)

        return log_odds

    def compare(self, left: pl.DataFrame, right: pl.DataFrame, tallies: Tallies) -> Evidence:
        a, b = Words(left["norm"]), Words(right["norm"])
        squashed_a, squashed_b = _squashed(a.norm), _squashed(b.norm)
        found_a, found_b = align(a, b)
        context = left["context"] + right["context"]
        one = _account(a, found_a, b, squashed_b, context, left, tallies)
        two = _account(b, found_b, a, squashed_a, context, right, tallies)
        letters_a, letters_b = squashed_a.to_list(), squashed_b.to_list()
        ratio = pairwise(letters_a, letters_b, Indel.normalized_similarity)
        sorts_a, sorts_b = left["named"].to_numpy(), right["named"].to_numpy()
        script_a, script_b = left["script"].to_numpy(), right["script"].to_numpy()
        unlike = np.flatnonzero(ratio < 0.95)
        heard = np.ones(len(ratio), np.float32)
        heard[unlike] = pairwise(
            sounds(squashed_a.gather(unlike)), sounds(squashed_b.gather(unlike)), Indel.normalized_similarity
        )
        evidence = {
            "similarity": (ratio + one["covered"] + two["covered"]) / 3 - 1e-4 * (script_a != script_b) * (ratio > 0.1),
            "ratio": ratio,
            "equal": ratio == 1,
            "jaro_winkler": pairwise(letters_a, letters_b, JaroWinkler.normalized_similarity),
            "sorted_ratio": pairwise(a.norm.str.head(MAX_LETTERS), b.norm.str.head(MAX_LETTERS), fuzz.token_sort_ratio)
            / 100,
            "contained": (
                squashed_a.str.contains(squashed_b, literal=True) | squashed_b.str.contains(squashed_a, literal=True)
            ).to_numpy(),
            "same_sort": agreement(sorts_a > 0, sorts_b > 0, with_relatives(sorts_a) & sorts_b > 0),
            "sound_ratio": heard,
            "other_script": script_a != script_b,
            # Characters do not say how a name is pronounced.
            "incomparable": (script_a == CHARACTERS) != (script_b == CHARACTERS),
        }
        return evidence | _fuller_first(one, two)


def _fuller_first(one: Evidence, two: Evidence) -> Evidence:
    """The two accounts in an order that does not depend on the sides: the name that says more, then the other."""
    a, b = (np.array(list(side.values()), np.float32) for side in (one, two))
    fuller = np.where(one["covered"] < two["covered"], a, b)
    tied = np.flatnonzero(one["covered"] == two["covered"])
    fuller[:, tied] = np.maximum(a[:, tied], b[:, tied])
    barer = np.where(fuller == a, b, a)
    sides = {"fuller": fuller, "barer": barer}
    return {f"{name}_{side}": values[at] for side, values in sides.items() for at, name in enumerate(one)}


def _account(
    words: Words,
    found: np.ndarray,
    other: Words,
    other_squashed: pl.Series,
    context: pl.Series,
    lines: pl.DataFrame,
    tallies: Tallies,
) -> Evidence:
    """How much of one name the other accounts for, and what sort of words are left over."""
    exact = found == 1
    loose = np.flatnonzero((found < 0.9) & ~words.is_number)
    text, owner = words.text.gather(loose), words.owner[loose]
    letters = words.letters[loose]
    joined = other_squashed.gather(owner).str.contains(text, literal=True).to_numpy() & (letters > 2)
    found[loose[joined]] = 0.9
    acronym, explained = np.zeros(len(found), bool), np.zeros(len(found), bool)
    short = (letters > 1) & (letters <= other.lengths[owner]) & (found[loose] == 0)
    initials = other.norm.gather(owner[short]).str.split(" ").list.eval(pl.element().str.head(1)).list.join("")
    acronym[loose[short]] = initials.str.contains(text.filter(short), literal=True).to_numpy()
    found[acronym] = 0.8

    weights, near = words.weights(tallies), lines["near"].to_numpy()
    left_over = found < 0.5
    # What the addresses or categories also say is a description, whether the names share it or not.
    asked = np.flatnonzero((words.total(left_over) > 0)[words.owner])
    stems = " " + words.text.gather(asked).str.head(5)
    explained[asked] = context.gather(words.owner[asked]).str.contains(stems, literal=True).to_numpy()
    in_head = np.arange(len(found)) - words.starts[words.owner] < lines["head"].to_numpy()[words.owner]
    has_tail = lines["head"].to_numpy() < words.lengths
    local = np.log(np.minimum(tallies.of("word_near", words.hash ^ near[words.owner]), 30))
    local[near[words.owner] == 0] = 0
    rarity_nearby = weights / (1 + local)
    flags, other_sorts = words.sorts(left_over), with_relatives(other.sorts() & ANY_SORT)
    proper = weights * (words.flags & IS_GENERIC == 0)
    long = proper * (words.letters > 2)
    added_sorts = words.sorts(left_over & in_head) & ANY_SORT & ~other_sorts & ~FAMILY_BITS["complex"]
    return {
        "covered": words.total(weights**2 * found) / words.total(weights**2),
        "head_covered": words.total(weights**2 * found * in_head) / words.total(weights**2 * in_head),
        "proper_weight": np.minimum(words.total(proper), 2),
        "proper_covered": (words.total(proper * found) + 0.01) / (words.total(proper) + 0.02),
        "proper_exact": words.most(proper * exact),
        "long_covered": (words.total(long * found) + 0.01) / (words.total(long) + 0.01),
        "long_exact": words.most(long * exact),
        "has_tail": has_tail,
        "hosted": has_tail & lines["hosted"].to_numpy(),
        "rarest_shared_unexplained": words.most(weights * found * ~explained),
        "words_left": np.minimum(words.total(left_over), 4),
        "exactly_covered": words.total(exact) / words.lengths,
        "words": np.log(np.minimum(words.lengths, 8)),
        "namesakes": np.log(np.minimum(tallies.of("name", _whole(words)), 30)),
        "first_found": found[words.starts],
        "last_found": found[words.starts + words.lengths - 1],
        "shared_weight": np.minimum(words.total(weights * found), 4),
        "rarest_shared": words.most(weights * found),
        "rarest_shared_nearby": words.most(rarity_nearby * found),
        "left_weight": np.minimum(words.total(weights * (1 - found)), 4),
        "rarest_left": words.most(weights * left_over),
        "rarest_left_nearby": words.most(rarity_nearby * left_over),
        "rarest_unexplained": words.most(weights * (left_over & ~explained & (words.flags & IS_GENERIC == 0))),
        "acronym": words.most(acronym),
        "acronym_share": words.most(acronym * (words.letters > 2) * words.letters) / other.lengths,
        "number_left": words.most(left_over & words.is_number),
        "mark_left": flags & IS_MARK > 0,
        "sort_left": flags & ANY_SORT > 0,
        "second_sort_left": (other_sorts > 0) & (added_sorts > 0),
        # "Museum Cafe" is not the museum, while "Rossi Cafe" and "Rossi Bakery Cafe" may well be "Rossi Bakery".
        "amenity_left": (other_sorts & _HOSTS > 0) & (added_sorts & _AMENITIES > 0),
        **{f"{sort}_left": flags & FAMILY_BITS[sort] > 0 for sort in ("transit", "part", "complex", "food", "sport")},
    }
