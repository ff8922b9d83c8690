"""The `name` kind: what a thing is called."""

# Polars takes a series of patterns in `str.contains`, though its annotations do not say so.
# mypy: disable-error-code="arg-type"

import numpy as np
import polars as pl
from rapidfuzz import fuzz
from rapidfuzz.distance import Indel, JaroWinkler

from kgstem.fields.kind import Estimator, Evidence, Rule
from kgstem.fields.language.normalise import normalise
from kgstem.fields.language.signatures import Overlap
from kgstem.fields.language.words import (
    ANY_SORT,
    IS_GENERIC,
    IS_MARK,
    MAX_WORDS,
    SORT_BITS,
    Words,
    agreement,
    align,
    pairwise,
)
from kgstem.fields.statistics import Tallies
from kgstem.fields.text import MIX, Text, rare_word_keys
from kgstem.options import ReadOptions

MAX_LETTERS = 200
_HOSTS = sum(SORT_BITS[sort] for sort in ("culture", "library", "school", "health", "complex", "transit", "worship"))
_AMENITIES = SORT_BITS["food"] | SORT_BITS["shop"] | SORT_BITS["part"]
_HOST = r"@| (?:at|At|AT|in|inside) "
_BREAK = rf"{_HOST}|[(\[|,（]| [-–—/:] |: "


def _squashed(norm: pl.Series) -> pl.Series:
    return norm.str.replace_all(" ", "", literal=True).str.head(MAX_LETTERS)


def _whole(words: Words) -> np.ndarray:
    """One hash for the name, whatever the order of its words."""
    return np.add.reduceat(words.hash, words.starts) * MIX if words.size else words.hash


class Name(Text):
    rule = Rule("token_sort", tolerance=0.25, low=0.02, high=0.9, weight=2)
    has_words = needs_context = True
    max_words = MAX_WORDS

    def parse(self, raw: pl.DataFrame, options: ReadOptions) -> pl.DataFrame:
        """`head` counts the words before a bracket, dash or "at"; those after it tend to say where the thing is."""
        lines = super().parse(raw, options)
        broken = lines["value"].str.contains(_BREAK).arg_true()
        values = lines["value"].gather(broken)
        heads = normalise(values.str.extract(rf"(?s)^(.*?)(?:{_BREAK})"))
        words = np.where(heads == "", MAX_WORDS, heads.str.count_matches(" ", literal=True).clip(0, MAX_WORDS) + 1)
        head, hosted = np.full(len(lines), MAX_WORDS, np.uint8), np.zeros(len(lines), bool)
        head[broken], hosted[broken] = words, values.str.contains(_HOST)
        return lines.with_columns(head=head, hosted=hosted)

    def terms(self, lines: pl.DataFrame) -> dict[str, np.ndarray]:
        words, near = Words(lines["norm"]), lines["near"].to_numpy()
        return {"word": words.hash, "name": _whole(words), "word_near": words.hash ^ near[words.owner]}

    def keys(self, lines: pl.DataFrame, tallies: Tallies) -> pl.DataFrame:
        words, squashed = Words(lines["norm"]), _squashed(lines["norm"])
        # One typing error, or a space more or less, spoils the start or the end but not both.
        more = _whole(words), squashed.str.head(6).hash(1), squashed.str.tail(6).hash(2)
        short = pl.DataFrame({"row": lines["row"], "key": squashed}).filter(squashed.str.len_bytes() < 12)
        ends = pl.col("key").str.head(3).hash(1), pl.col("key").str.tail(3).hash(2)
        found = [lines.select("row", key=key) for key in more] + [short.select("row", end) for end in ends]
        return pl.concat([rare_word_keys(lines, words, tallies, 3), *found])

    def estimator(self, lines: pl.DataFrame, tallies: Tallies) -> Estimator:
        overlap = Overlap(lines)

        def log_odds(left: np.ndarray, right: np.ndarray) -> np.ndarray:
            shorter, longer = overlap(left, right)
            return 5 * shorter + 3 * longer - 3.5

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
        sorts_a, sorts_b = a.sorts() & ANY_SORT, b.sorts() & ANY_SORT
        evidence = {
            "similarity": (ratio + one["covered"] + two["covered"]) / 3,
            "ratio": ratio,
            "equal": ratio == 1,
            "jaro_winkler": pairwise(letters_a, letters_b, JaroWinkler.normalized_similarity),
            "sorted_ratio": pairwise(a.norm.str.head(MAX_LETTERS), b.norm.str.head(MAX_LETTERS), fuzz.token_sort_ratio)
            / 100,
            "contained": (
                squashed_a.str.contains(squashed_b, literal=True) | squashed_b.str.contains(squashed_a, literal=True)
            ).to_numpy(),
            "same_sort": agreement(sorts_a > 0, sorts_b > 0, sorts_a & sorts_b > 0),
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
    letters = text.str.len_bytes().to_numpy()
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
    flags, other_sorts = words.sorts(left_over), other.sorts() & ANY_SORT
    added_sorts = words.sorts(left_over & in_head) & ANY_SORT & ~other_sorts & ~SORT_BITS["complex"]
    return {
        "covered": words.total(weights**2 * found) / words.total(weights**2),
        "head_covered": words.total(weights**2 * found * in_head) / words.total(weights**2 * in_head),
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
        "number_left": words.most(left_over & words.is_number),
        "mark_left": flags & IS_MARK > 0,
        "sort_left": flags & ANY_SORT > 0,
        "second_sort_left": (other_sorts > 0) & (added_sorts > 0),
        # "Museum Cafe" is not the museum, while "Rossi Cafe" and "Rossi Bakery Cafe" may well be "Rossi Bakery".
        "amenity_left": (other_sorts & _HOSTS > 0) & (added_sorts & _AMENITIES > 0),
        **{f"{sort}_left": flags & SORT_BITS[sort] > 0 for sort in ("transit", "part", "complex", "food", "sport")},
    }
