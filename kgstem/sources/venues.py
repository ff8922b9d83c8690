"""Reading which record each event is at."""

from dataclasses import replace

from kgstem.mapping import Field, Side
from kgstem.mapping.paths import Alternatives, options_of, steps_of
from kgstem.sources.values import NODE

PLACE = "venue id"


def has_venue(side: Side) -> bool:
    return "venue" in side.fields and side.fields["venue"].kind == "name"


def with_place(side: Side) -> Side:
    """Also read which record each event is at: where the venue's path first leads, or a column of ids."""
    venue = side.fields["venue"]
    firsts = tuple(steps_of(option)[0] for option in options_of(venue.path)) if venue.path else ()
    path = Alternatives(firsts) if len(firsts) > 1 else next(iter(firsts), None)
    place = Field(PLACE, NODE, path, columns=("place id", "location id", venue.name, *venue.columns))
    return replace(side, fields=side.fields | {PLACE: place})
