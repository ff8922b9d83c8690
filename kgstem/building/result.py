"""What a build made and what it changed: on the terminal, as tables, and as a page."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl

from kgstem import files
from kgstem.building.job import JobFile
from kgstem.building.lasting import CHANGES
from kgstem.links.delimited import defuse
from kgstem.pipeline.run import Run
from kgstem.pipeline.summary import summarise
from kgstem.publishing import PublishReport
from kgstem.rdf.triples import to_rdflib
from kgstem.validation import Validation

if TYPE_CHECKING:
    import rdflib

SHOWN = 100
"""Of each sort of change, on the page."""


@dataclass(frozen=True, repr=False)
class Build:
    job: JobFile
    runs: dict[str, Run]
    triples: pl.DataFrame
    """The KB: `s`, `p` and `o`, as N-Triples terms."""
    members: pl.DataFrame
    """Each `record` with its `mapping` and the IRI of its `entity`."""
    changes: pl.DataFrame
    """`change`, `entity`, `mapping`, `name`, and the `other` entity that it was merged into or split from."""
    violations: pl.DataFrame
    """What was `left out` for violating the shapes: the `node`, any `value`, the `problem` and the `records`."""
    validation: Validation
    skipped: dict[str, int]
    started: float
    finished: float = 0.0
    published: PublishReport | None = None
    dry_run: bool = False

    @property
    def counts(self) -> dict[str, int]:
        """How many entities are new, merged, split, changed and gone."""
        return dict.fromkeys(CHANGES, 0) | dict(self.changes["change"].value_counts().rows())

    def to_graph(self) -> "rdflib.Graph":
        return to_rdflib(self.triples)

    def summary(self) -> list[str]:
        sizes = self.members.group_by("mapping", maintain_order=True).agg(pl.col("entity").n_unique(), pl.len())
        left_out = (
            self.violations.unique(["left out", "node", "value"])["left out"].value_counts().sort("left out").rows()
        )
        lines = {
            "Entities": ", ".join(
                f"{name} {count:,} from {records:,} records" for name, count, records in sizes.rows()
            ),
            "Skipped": ", ".join(f"{cause} {count:,}" for cause, count in self.skipped.items()),
            "Left out": ", ".join(f"{what} {count:,}" for what, count in left_out)
            + ", for violating the shapes" * bool(left_out),
            "Shapes": f"conforms, with {self.validation.count('Warning'):,} warnings" * bool(self.job.validator),
            "Changes": ", ".join(f"{count:,} {change}" for change, count in self.counts.items()),
            "Triples": f"{len(self.triples):,}",
        }
        return [f"{name:<11} {text}" for name, text in lines.items() if text]

    def __repr__(self) -> str:
        return f"<Build of {self.members['entity'].n_unique():,} entities>"

    def __str__(self) -> str:
        blocks = [[f"{name}:", *(f"  {line}" for line in summarise(run))] for name, run in self.runs.items()]
        ending = [
            f"Time        {self.finished - self.started:.1f} s",
            *([str(self.published)] if self.published else []),
        ]
        if self.dry_run:
            ending.append("This was a dry run: nothing was changed.")
        else:
            ending.append(f"Wrote {self.job.output}. See {self.job.folder / 'report.html'} and changes.csv beside it.")
        return "\n".join([*(line for block in blocks for line in block), *self.summary(), *ending])

    def write_reports(self) -> None:
        from kgstem.explanation.display import templates
        from kgstem.reporting import write_report

        folder = self.job.folder
        for name, table in (("changes", self.changes), ("violations", self.violations)):
            safe = table.select(defuse(pl.col(column).cast(pl.String)).alias(column) for column in table.columns)
            with files.writing(folder / f"{name}.csv") as stream:
                stream.write(safe.write_csv().encode())
        for name, run in self.runs.items() if self.job.link_reports else ():
            write_report(run, folder / f"{name}-links.html")
        changes = {change: self.changes.filter(change=change).head(SHOWN).rows(named=True) for change in CHANGES}
        page = templates(__package__).get_template("build.html")
        with files.writing(folder / "report.html") as stream:
            stream.write(
                page.render(build=self, changes=changes, violations=self.violations.head(SHOWN).rows()).encode()
            )
