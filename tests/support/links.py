"""Made links, and a way to cut a publish."""

import itertools

import polars as pl
import pytest

from kgstem.links import Links
from kgstem.publishing.lease import Lease
from kgstem.vocabulary import SAME_AS

SCRIPTS = ("nice", "café", "Αθήνα", "Москва", "北京", "القاهرة", "caf%C3%A9", "𠀀")


def entity(number, side="a"):
    return f"http://example.org/{side}/{SCRIPTS[number % len(SCRIPTS)]}{number}"


def made_links(numbers, score=0.9, **details):
    rows = [(entity(number), entity(number, "b"), score) for number in numbers]
    schema = {"source": pl.String, "target": pl.String, "score": pl.Float64}
    return Links(pl.DataFrame(rows, schema, orient="row"), **details)


def made_triples(numbers, predicate=SAME_AS):
    return {(entity(number), predicate, entity(number, "b")) for number in numbers}


def as_turtle(triples):
    return "\n".join(f"<{subject}> <{predicate}> <{value}> ." for subject, predicate, value in triples)


class Killed(BaseException):
    pass


def killed_after(writes, action):
    """Whether the action was stopped once the store had applied this many of its writes. It gives up its lease."""
    real, sent = Lease.write, itertools.count(1)

    def write(lease, *changes):
        real(lease, *changes)
        if next(sent) == writes:
            raise Killed

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Lease, "write", write)
        try:
            action()
        except Killed:
            return True
    return False
