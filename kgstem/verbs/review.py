from typing import Any, Unpack, cast

from kgstem import progress
from kgstem.annotation import holds_annotations
from kgstem.arguments import verb
from kgstem.building.job import is_job
from kgstem.building.job_file import read_job_file
from kgstem.building.reviewing import job_to_review
from kgstem.errors import KgstemError
from kgstem.files import FilePath
from kgstem.mapping import MappingLike
from kgstem.options import Cardinality, MatchOptions, ReadOptions, SourceLike
from kgstem.reviewing import Session, open_session, retraining
from kgstem.web import review as pairs
from kgstem.web.server import LOOPBACK, create_app, listen, run


@verb
def review(
    source: SourceLike,
    target: SourceLike | None = None,
    mapping: MappingLike | None = None,
    *,
    cardinality: Cardinality = "n:m",
    docs: Any = None,
    host: str = LOOPBACK,
    port: int = 8765,
    tiles: str = pairs.OPEN_STREET_MAP,
    **options: Unpack[MatchOptions],
) -> None:
    """Serve a page for deciding pairs, until Ctrl-C. Each decision is saved in `gold`, a .csv file that may be new.

    If the source is a job for `build`, they are saved with the job, and `mapping` picks one of its mappings.
    If the source is a .jsonl file of annotations, the page is for judging those in their `docs`.
    """
    pairs.tile_origin(tiles)
    listen(host, port).close()  # A taken port is refused before the long work.
    if is_job(source):
        if target is not None or docs is not None or options:
            raise KgstemError(f"{source} has the job's sources and options. Add only -m, --port, --host or --tiles.")
        job = read_job_file(cast(FilePath, source))
        return _serve(Session(job_to_review(job, mapping), job.decisions), host, port, tiles)
    gold = options.pop("gold", None)
    if holds_annotations(source):
        from kgstem.web import annotations

        model = options.pop("model", None)
        if target is not None or options.keys() & (MatchOptions.__optional_keys__ - ReadOptions.__optional_keys__):
            raise KgstemError("Annotations are reviewed with --docs, --gold and --model. Leave out what is for links.")
        routes = annotations.router(
            cast(FilePath, source), docs=docs, judgements=gold, model=model, mapping=mapping, options=options
        )
        return run(create_app(routes, host=host), "Review", host=host, port=port)

    if docs is not None:
        raise KgstemError("--docs is for a .jsonl file of annotations. Leave it out to review links.")
    if gold is None:
        raise KgstemError("Give --gold FILE.csv, where the decisions are saved. It may be a new file.")
    session = open_session([source] if target is None else [source, target], mapping, gold, cardinality, options)
    return _serve(session, host, port, tiles)


def _serve(session: Session, host: str, port: int, tiles: str) -> None:
    progress.note(f"Decisions are kept in {session.file.path}.")
    with retraining(session):
        app = create_app(pairs.router(session, tiles), host=host, images=[pairs.tile_origin(tiles)])
        run(app, "Review", host=host, port=port)
