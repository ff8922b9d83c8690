"""The result of `dedupe` and `link`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from kgstem.files import FilePath
from kgstem.links import Links, needs_iris, to_graph, write_links
from kgstem.outputs import guarded
from kgstem.pipeline.inventory import last_days, take_inventory
from kgstem.pipeline.run import Run
from kgstem.pipeline.schema import check_schema_path, schema_links
from kgstem.pipeline.showing import with_shown
from kgstem.pipeline.summary import summarise
from kgstem.sources.selection import listed

if TYPE_CHECKING:
    import rdflib

    from kgstem.explanation import Explanation
    from kgstem.publishing import PublishReport


class Link(NamedTuple):
    source: str
    target: str
    score: float
    reason: str


@dataclass(frozen=True, repr=False)
class LinkSet:
    """Links with their scores, and the run that found them."""

    run: Run
    seconds: float

    @cached_property
    def links(self) -> Links:
        links, pairs, days = self.run.links, self.run.resolution.links, last_days(self.run.job.entities)
        provenance = links.provenance | {"inventory": str(take_inventory(self.run.job, days))}
        if days is None:
            return replace(links, provenance=provenance)
        until = pl.select(until=pl.min_horizontal(days.gather(pairs.left), days.gather(pairs.right))).to_series()
        return replace(links, provenance=provenance, until=until)

    def __len__(self) -> int:
        return len(self.run.resolution.links)

    def __iter__(self) -> Iterator[Link]:
        return map(Link._make, self.run.links.frame.select(Link._fields).iter_rows())

    def __repr__(self) -> str:
        return f"<LinkSet of {len(self):,} links>"

    def _repr_html_(self) -> str:
        from kgstem.reporting import links_table

        return links_table(self.run)

    def summary(self) -> str:
        """What was read, compared and linked, as the command line prints it."""
        return "\n".join([*summarise(self.run), f"Time        {self.seconds:.1f} s"])

    def to_frame(self, show: str | Sequence[str] | None = None) -> pl.DataFrame:
        """A row per link: `source`, `target`, `score`, and `reason` (matched, chained or labelled).

        `show` names fields or columns whose values to add, as `source_label` and `target_label`.
        """
        return with_shown(self.run, listed(self.run.job.settings.options.get("show") if show is None else show))

    def to_graph(self) -> "rdflib.Graph":
        """One triple per link."""
        return to_graph(self.links)

    def clusters(self) -> list[list[str]]:
        """The ids in each cluster of two or more."""
        cluster = self.run.resolution.cluster
        members = pl.DataFrame({"id": self.run.job.entities.ids, "cluster": cluster})
        members = members.filter(np.bincount(cluster)[cluster] > 1)
        return members.group_by("cluster", maintain_order=True).agg("id")["id"].to_list()

    def explain(self, a: str, b: str) -> "Explanation":
        """Any two entities side by side, what each field did to their score, and why they are linked or not."""
        from kgstem.explanation import explain_ids

        return explain_ids(self.run, str(a), str(b))

    @guarded
    def report(self, path: FilePath, *, gold: FilePath | None = None) -> None:
        """Write one self-contained HTML page. `gold` holds labels to measure the links against, not to learn from."""
        from kgstem.reporting import write_report

        write_report(self.run, path, gold)

    @guarded
    def write_schema(self, path: FilePath) -> None:
        """Write the classes and properties that the links show to correspond, as an Alignment or SSSOM."""
        check_schema_path(path)
        write_links(schema_links(self.run), path)

    @guarded
    def write(self, path: FilePath | None) -> None:
        """Write the format that the ending names, whole or not at all. With None, print the links."""
        write_links(self.links if needs_iris(path) else replace(self.links, frame=self.to_frame()), path)

    def publish(
        self,
        to: FilePath,
        *,
        graph: str,
        name: str = "default",
        update_url: str | None = None,
        dry_run: bool = False,
        allow_removal: bool = False,
    ) -> "PublishReport":
        """Make the store's link set of this graph and name hold exactly these links."""
        from kgstem.publishing import publish_links
        from kgstem.sparql import job

        with job(*self.run.job.settings.inputs, to, update_url):
            return publish_links(self.links, to, graph, name, update_url, dry_run, allow_removal)
