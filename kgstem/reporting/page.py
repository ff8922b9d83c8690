"""The report's page, and the table that a notebook shows."""

import base64
import hashlib
from pathlib import Path

from kgstem import files, progress
from kgstem.blocking import Pairs
from kgstem.errors import KgstemError
from kgstem.explanation import Profiles, explain_pairs
from kgstem.explanation.display import OPEN_STREET_MAP, templates
from kgstem.pipeline.run import Run
from kgstem.pipeline.summary import summarise
from kgstem.reporting import overview, picks
from kgstem.reporting.accuracy import measure
from kgstem.reporting.records import pack

TABLE_ROWS = 20
_PACKAGE = Path(__file__).parents[1]
_SCRIPTS = ("static/common.js", "static/map.js", "reporting/templates/report.js")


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
    doubtful, overruled = picks.doubtful(run), picks.overruled(run)
    nearest, best = (run.scored.pairs[places[: picks.PAIRS]] for places in (doubtful, overruled))
    by_publishers = overview.links_by_publishers(run, publishers)
    script = "\n".join((_PACKAGE / name).read_text("utf-8") for name in _SCRIPTS)
    headline, meaning = overview.headline(run)
    return (
        templates(__package__)
        .get_template("report.html")
        .render(
            provenance=run.links.provenance,
            mapping=run.job.settings.mapping.name,
            headline=headline,
            meaning=meaning,
            compared=len(run.scored.pairs),
            link_count=overview.link_count(run),
            summary=summarise(run),
            coverage=overview.coverage(run, publishers),
            score_chart=overview.score_chart(run),
            outcomes=overview.outcomes(run),
            publisher_pairs=by_publishers.head(overview.MAX_PUBLISHER_PAIRS).rows(),
            publisher_pair_count=len(by_publishers),
            packed=pack(run, profiles),
            doubtful=explain_pairs(run, profiles, nearest.left, nearest.right),
            doubtful_count=len(doubtful),
            overruled=explain_pairs(run, profiles, best.left, best.right),
            overruled_count=len(overruled),
            accuracy=measure(run, profiles, gold),
            doubtful_points=_points(profiles, nearest),
            tiles=OPEN_STREET_MAP,
            served=False,
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )


def _points(profiles: Profiles, pairs: Pairs) -> list[tuple[float, float] | None]:
    """For each pair, the position of the first of the two that has one."""
    sides = (profiles.listing(rows).select("lat", "lon").rows() for rows in (pairs.left, pairs.right))
    return [next((point for point in points if None not in point), None) for points in zip(*sides, strict=True)]


def links_table(run: Run) -> str:
    profiles, first = Profiles(run.job), run.resolution.links[:TABLE_ROWS]
    scores = run.links.frame.head(TABLE_ROWS).select("score", "reason").rows()
    rows = zip(profiles.of(first.left), profiles.of(first.right), scores, strict=True)
    return templates(__package__).get_template("links.html").render(rows=list(rows), count=len(run.resolution.links))
