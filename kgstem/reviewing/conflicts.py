"""Earlier answers that a new one would replace or contradict."""

from collections import defaultdict

import numpy as np

from kgstem.blocking import Pairs
from kgstem.errors import KgstemError
from kgstem.links.components import components
from kgstem.reviewing.sample import Verdicts


class Conflict(KgstemError):
    def __init__(self, earlier: Verdicts, is_direct: bool) -> None:
        super().__init__("This answer conflicts with earlier ones, so it was not saved.")
        self.earlier = earlier
        self.is_direct = is_direct
        """Whether they are on the very same pairs. If not, they are a chain, and any one of them could give way."""


def check(before: Verdicts, new: Verdicts, size: int) -> None:
    if replaced := {code: before[code] for code in new if before.get(code) not in (None, new[code])}:
        raise Conflict(replaced, is_direct=True)
    after = {**before, **new}
    if broken := np.setdiff1d(_chained_differences(after, size), _chained_differences(before, size)).tolist():
        circle = [broken[0], *_chain(after, *divmod(broken[0], 2**32))]
        raise Conflict({code: after[code] for code in circle if code not in new}, is_direct=False)


def said(verdicts: Verdicts, verdict: bool) -> Pairs:
    return Pairs(np.array(sorted(code for code, same in verdicts.items() if same is verdict), np.int64))


def _chained_differences(verdicts: Verdicts, size: int) -> np.ndarray:
    same, different = said(verdicts, True), said(verdicts, False)
    group = components(size, same.left, same.right)
    return different.codes[group[different.left] == group[different.right]]


def _chain(verdicts: Verdicts, start: int, end: int) -> list[int]:
    """The fewest answers of "the same" that lead from one entity to the other."""
    steps = defaultdict(list)
    for code in said(verdicts, True).codes.tolist():
        a, b = divmod(code, 2**32)
        steps[a].append((b, code))
        steps[b].append((a, code))
    chains: dict[int, list[int]] = {start: []}
    for row in (queue := [start]):
        for other, code in steps[row]:
            if other not in chains:
                chains[other] = [*chains[row], code]
                queue.append(other)
    return chains[end]
