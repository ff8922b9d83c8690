"""What a run found in its sources, and the rule that stops a job whose sources have shrunk.

State folders, link sets and published KBs keep the last inventory as text, and all ask `check_loss`.
"""

import json
import re
from dataclasses import asdict, dataclass, field, replace
from datetime import date, timedelta

import polars as pl

from kgstem.errors import KgstemError

VERSION = 1
TOLERATED = 0.2
RECENT = timedelta(31)
_NAMED = 5


class Shrunk(KgstemError):
    """The job would lose so much that the user has to confirm it."""


@dataclass(frozen=True)
class Inventory:
    parts: dict[str, str | None] = field(default_factory=dict)
    """The files, graphs, publishers and fields that had data, each with its last day if it has only events."""
    horizon: str | None = None
    """The day at which the listings of events begin."""
    missing: int = 0
    """How much earlier runs lost, and did not make up for, since the user last confirmed a loss."""

    @classmethod
    def parse(cls, text: str) -> "Inventory":
        try:
            content = json.loads(text) if text else {"version": VERSION}
            if content.pop("version") > VERSION:
                raise KgstemError("The record of the last run's sources is of a later format. Upgrade kgstem.")
            return cls(**content)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise KgstemError(f"The record of the last run's sources is damaged: {text[:80]}") from error

    def __str__(self) -> str:
        return "" if self == Inventory() else json.dumps({"version": VERSION} | asdict(self), sort_keys=True)

    def is_past(self, until: pl.Series) -> pl.Series:
        """Whether events with these last days may be missing: they ended lately, or before the listings begin.

        So an archive that is cut short is noticed, though all its events are over.
        """
        today, until = date.today(), until.cast(pl.Date)
        before_listings = until <= (date.fromisoformat(self.horizon) if self.horizon else date.min)
        return ((until < today) & ((until >= today - RECENT) | before_listings)).fill_null(False)

    def vanished_since(self, before: "Inventory") -> list[str]:
        """Not those whose events are past, nor those replaced by one whose name differs only in digits."""
        if not self.parts:
            return []  # The links came from a file that does not say what they were made from.
        gone = sorted(before.parts.keys() - self.parts.keys())
        past = self.is_past(pl.Series([before.parts[name] for name in gone], dtype=pl.String))
        came = {_without_digits(name) for name in self.parts.keys() - before.parts.keys()}
        return [name for name, over in zip(gone, past, strict=True) if not over and _without_digits(name) not in came]


def _without_digits(name: str) -> str:
    return re.sub(r"\d+", "0", name)


def check_loss(
    before: str, now: str, withdrawn: pl.Series, held: int, added: int, confirmed: bool, what: str = "links"
) -> str:
    """The inventory to keep for the next run, unless too much would be lost.

    Of `held` links, some would be `withdrawn`, each given as its events' last day or null. `added` would come.
    """
    last, current = Inventory.parse(before), Inventory.parse(now)
    lost = int((~current.is_past(withdrawn)).sum())
    missing = max(0, last.missing + lost - added)
    fullest = held - len(withdrawn) + added + missing
    causes = []
    if vanished := current.vanished_since(last):
        more = f" and {len(vanished) - _NAMED:,} more" * (len(vanished) > _NAMED)
        causes.append(f"Gone or empty since the last run: {', '.join(vanished[:_NAMED])}{more}.")
    if lost > TOLERATED * held:
        causes.append(f"This would remove {lost:,} of the {held:,} {what}, which is over a fifth.")
    elif lost and missing > TOLERATED * fullest:
        causes.append(f"With those of earlier runs, {missing:,} of {fullest:,} {what} would be gone: over a fifth.")
    if causes and not confirmed:
        raise Shrunk(
            f"Nothing was changed. {' '.join(causes)} Check that the sources are whole. "
            "To confirm the loss, add --allow-removal."
        )
    return str(replace(current, missing=0 if confirmed else missing))
