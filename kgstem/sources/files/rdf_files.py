"""RDF files and folders of them, as a stream of triples."""

import hashlib
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import polars as pl

from kgstem.errors import KgstemError
from kgstem.options import ReadOptions
from kgstem.sources.files.irregular_lines import IS_FACT, read_odd_lines, tidy
from kgstem.sources.files.ntriples import split_lines
from kgstem.sources.files.syntaxes import BLOCK_BYTES, SYNTAXES, Block, read_blocks, syntax_of
from kgstem.sources.limits import MAX_LITERAL_BYTES, too_long
from kgstem.sparql.urls import refuse_address

MAX_THREADS = 6


def stream_files(
    source: Path, options: ReadOptions, predicates: Collection[str] | None, skipped: Counter[str]
) -> Iterator[pl.DataFrame]:
    """Batches of TRIPLES, in which `predicate` is categorical.

    In a folder of several files, the column `file` says which one holds the triple.
    """
    paths = rdf_files(source)

    def parse(blocks: list[Block]) -> tuple[pl.DataFrame, int]:
        triples, invalid = _parse(blocks, predicates, options.get("skip_invalid", False))
        if len(paths) > 1:
            names = pl.Series([block.path.relative_to(source).as_posix() for block in blocks])
            triples = triples.with_columns(file=names.gather(triples["block"]))
        return triples.drop("block"), invalid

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
        refuse_address(str(source))
        raise KgstemError(f"Cannot read {source}: there is no such file or folder.")
    if not syntax_of(source):
        raise KgstemError(
            f"Cannot tell the format of {source} from its ending. RDF files end in {endings}, and tables in "
            ".csv, .tsv or .parquet. Compressed files add .gz, .bz2 or .xz."
        )
    return [source]


def _parse(blocks: list[Block], predicates: Collection[str] | None, skip_invalid: bool) -> tuple[pl.DataFrame, int]:
    """The triples, each with the number of its `block`, and how many lines were skipped."""
    blocks, invalid = map(list, zip(*(tidy(block, skip_invalid) for block in blocks), strict=True))
    triples, odd = split_lines(b"".join(block.content for block in blocks), predicates)
    starts = pl.Series([0, *(block.content.count(b"\n") for block in blocks[:-1])], dtype=pl.UInt32).cum_sum()
    owner = pl.lit(starts).search_sorted(pl.col("line"), side="right") - 1 if len(blocks) > 1 else pl.lit(0, pl.UInt32)
    tables = [triples.with_columns(block=owner)]
    for (place,), lines in odd.filter(IS_FACT).with_columns(block=owner).group_by("block", maintain_order=True):
        lines = lines.select(pl.col("line") - starts[place], "text")
        mended, bad = read_odd_lines(blocks[place], lines, predicates, skip_invalid)
        tables += [table.with_columns(block=pl.lit(place, pl.UInt32)) for table in mended]
        invalid.append(bad)
    triples = pl.concat(tables).drop("line")
    if (sizes := triples["object"].str.len_bytes()).gt(MAX_LITERAL_BYTES).any():
        longest = triples.row(sizes.arg_max(), named=True)
        raise too_long(f"{blocks[longest['block']].path}: <{longest['subject']}>")
    return _scope_blank_nodes(triples, blocks), sum(invalid)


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
