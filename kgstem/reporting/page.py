"""The report's page, and the table that a notebook shows."""

import base64
import hashlib
from pathlib import Path

import numpy as np

from kgstem import files, progress
from kgstem.errors import KgstemError
from kgstem.explanation import Profiles, explain_pairs
from kgstem.explanation.display import templates
from kgstem.pipeline.run import Run
from kgstem.pipeline.summary import summarise
from kgstem.reporting import overview, picks
from kgstem.reporting.accuracy import measure
from kgstem.reporting.map import HEIGHT, WIDTH, draw_map

TABLE_ROWS = 20
_FOLDER = Path(__file__).parent / "templates"


def check_report_path(path: files.FilePath) -> None:
    if not files.plain_name(path).endswith((".html", ".htm")):
        raise KgstemError(f"Cannot write the report to {path}: end its name with .html.")
    files.check_writable(path)


def write_report(run: Run, path: files.FilePath, gold: files.FilePath | None = None) -> None:
    check_report_path(path)
    with progress.stage("Reporting"):
        page = _render(run, gold)
    with files.writing(path) as stream:
        stream.write(page.encode())


def _render(run: Run, gold: files.FilePath | None) -> str:
    profiles = Profiles(run.job)
    publishers = overview.origins(profiles)
    largest, weakest = picks.largest_and_weakest(run, profiles)
    doubtful, overruled = picks.doubtful(run), picks.overruled(run)
    nearest, best = (run.scored.pairs[places[: picks.PAIRS]] for places in (doubtful, overruled))
    by_publishers = overview.links_by_publishers(run, publishers)
    script = (_FOLDER / "map.js").read_text("utf-8")
    return (
        templates(__package__)
        .get_template("report.html")
        .render(
            provenance=run.links.provenance,
            mapping=run.job.settings.mapping.name,
            entities=len(run.job.entities),
            compared=len(run.scored.pairs),
            links=len(run.resolution.links),
            clusters=int((np.bincount(run.resolution.cluster) > 1).sum()),
            summary=summarise(run),
            coverage=overview.coverage(run, publishers),
            score_chart=overview.score_chart(run),
            outcomes=overview.outcomes(run),
            publisher_pairs=by_publishers.head(overview.MAX_PUBLISHER_PAIRS).rows(),
            publisher_pair_count=len(by_publishers),
            largest=largest,
            weakest=weakest,
            doubtful=explain_pairs(run, profiles, nearest.left, nearest.right),
            doubtful_count=len(doubtful),
            overruled=explain_pairs(run, profiles, best.left, best.right),
            overruled_count=len(overruled),
            accuracy=measure(run, profiles, gold),
            map=draw_map(run, profiles, nearest),
            view=f"0 0 {WIDTH} {HEIGHT}",
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )


def links_table(run: Run) -> str:
    profiles, first = Profiles(run.job), run.resolution.links[:TABLE_ROWS]
    scores = run.links.frame.head(TABLE_ROWS).select("score", "reason").rows()
    rows = zip(profiles.of(first.left), profiles.of(first.right), scores, strict=True)
    return templates(__package__).get_template("links.html").render(rows=list(rows), count=len(run.resolution.links))
