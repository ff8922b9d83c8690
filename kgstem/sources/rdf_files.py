"""RDF files and folders of them, as a stream of triples."""

import hashlib
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import polars as pl

from kgstem.errors import KgstemError
from kgstem.options import ReadOptions
from kgstem.sources.limits import MAX_LITERAL_BYTES
from kgstem.sources.ntriples import split_lines
from kgstem.sources.syntaxes import BLOCK_BYTES, SYNTAXES, Block, read_blocks, syntax_of, too_long
from kgstem.sources.validation import regular_lines

MAX_THREADS = 6


def stream_files(
    source: Path, options: ReadOptions, predicates: Collection[str] | None, skipped: Counter[str]
) -> Iterator[pl.DataFrame]:
    """Batches of TRIPLES. In a folder of several files, the column `file` says which one holds the triple."""
    paths = rdf_files(source)
    wanted = None if predicates is None else list(predicates)

    def parse(blocks: list[Block]) -> tuple[pl.DataFrame, int]:
        checked = [regular_lines(block, options.get("skip_invalid", False)) for block in blocks]
        lines = pl.concat([lines for lines, _ in checked], rechunk=True).to_frame()
        places = pl.Series(range(len(blocks))).repeat_by(pl.Series([len(lines) for lines, _ in checked]))
        triples = split_lines(lines.with_columns(block=places.explode().drop_nulls()), wanted)
        oversized = triples.filter(pl.col("object").str.len_bytes() > MAX_LITERAL_BYTES)
        if len(oversized):
            raise too_long(f"{blocks[oversized['block'][0]].path}: <{oversized['subject'][0]}>")
        triples = _scope_blank_nodes(triples, blocks)
        if len(paths) > 1:
            names = pl.Series([block.path.relative_to(source).as_posix() for block in blocks])
            triples = triples.with_columns(file=names.gather(triples["block"]))
        return triples.drop("block"), sum(count for _, count in checked)

    def result(job: Future[tuple[pl.DataFrame, int]]) -> pl.DataFrame:
        triples, invalid = job.result()
        skipped["invalid lines"] += invalid
        return triples

    threads = min(pl.thread_pool_size(), MAX_THREADS)
    jobs: deque[Future[tuple[pl.DataFrame, int]]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for blocks in _packed(block for path in paths for block in read_blocks(path, options)):
            jobs.append(pool.submit(parse, blocks))
            if len(jobs) > threads:
                yield result(jobs.popleft())
        while jobs:
            yield result(jobs.popleft())


def rdf_files(source: Path) -> list[Path]:
    endings = ", ".join(SYNTAXES)
    if source.is_dir():
        visible = (p for p in source.rglob("*") if not any(part[0] == "." for part in p.relative_to(source).parts))
        if paths := sorted(path for path in visible if syntax_of(path) and path.is_file()):
            return paths
        raise KgstemError(f"The folder {source} holds no RDF file ({endings}). Give a table by its own name.")
    if not source.exists():
        raise KgstemError(f"Cannot read {source}: there is no such file or folder.")
    if not syntax_of(source):
        raise KgstemError(
            f"Cannot tell the format of {source} from its ending. RDF files end in {endings}, and tables in "
            ".csv, .tsv or .parquet. Compressed files add .gz, .bz2 or .xz."
        )
    return [source]


def _packed(blocks: Iterable[Block]) -> Iterator[list[Block]]:
    """Small files are taken apart together, since each pass has a fixed cost."""
    pack, size = [], 0
    for block in blocks:
        pack.append(block)
        size += len(block.content)
        if size >= BLOCK_BYTES // 4:
            yield pack
            pack, size = [], 0
    if pack:
        yield pack


def _scope_blank_nodes(triples: pl.DataFrame, blocks: list[Block]) -> pl.DataFrame:
    """Give each blank node's label its file's mark, since two files may both have a `_:b0`."""
    blank = {
        "subject": triples["subject"].str.starts_with("_:"),
        "object": triples["object"].str.starts_with("_:") & ~triples["literal"],
    }
    if not any(mask.any() for mask in blank.values()):
        return triples
    marks = pl.Series([hashlib.blake2b(bytes(block.path.absolute()), digest_size=6).hexdigest() for block in blocks])
    mark = marks.gather(triples["block"])
    return triples.with_columns((triples[name] + mark).zip_with(mask, triples[name]) for name, mask in blank.items())
