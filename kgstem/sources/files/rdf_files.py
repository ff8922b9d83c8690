"""RDF files and folders of them, as a stream of triples."""

import hashlib
import os
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import polars as pl

from kgstem.options import ReadOptions
from kgstem.sources.files import jsonld
from kgstem.sources.files.irregular_lines import IS_FACT, QUOTED, read_odd_lines, tidy
from kgstem.sources.files.ntriples import split_lines
from kgstem.sources.files.syntaxes import BLOCK_BYTES, Block, read_blocks
from kgstem.sources.limits import MAX_LITERAL_BYTES, too_long
from kgstem.sources.source import File

MAX_THREADS = 6


def stream_files(
    pool: list[File], options: ReadOptions, predicates: Collection[str] | None, skipped: Counter[str]
) -> Iterator[pl.DataFrame]:
    """Batches of TRIPLES, in which `predicate` is categorical.

    Those of blank nodes come whatever their predicate. If the files have labels, the column `file` gives them.
    """

    def parse(blocks: list[Block]) -> tuple[pl.DataFrame, Counter[str]]:
        triples, passed = _parse(blocks, predicates, options.get("skip_invalid", False))
        if pool[0].label:
            names = pl.Series([block.path.label for block in blocks])
            triples = triples.with_columns(file=names.gather(triples["block"]))
        return triples.drop("block"), passed

    def result(job: Future[tuple[pl.DataFrame, Counter[str]]]) -> pl.DataFrame:
        triples, passed = job.result()
        skipped.update(passed)
        return triples

    threads = min(pl.thread_pool_size(), MAX_THREADS)
    jobs: deque[Future[tuple[pl.DataFrame, Counter[str]]]] = deque()
    with ThreadPoolExecutor(threads) as workers:
        for blocks in _packed(block for path in pool for block in read_blocks(path, options)):
            jobs.append(workers.submit(parse, blocks))
            if len(jobs) > threads:
                yield result(jobs.popleft())
        while jobs:
            yield result(jobs.popleft())


def _parse(
    blocks: list[Block], predicates: Collection[str] | None, skip_invalid: bool
) -> tuple[pl.DataFrame, Counter[str]]:
    """The triples, each with the number of its `block`, and what was skipped."""
    blocks, invalid = map(list, zip(*(tidy(block, skip_invalid) for block in blocks), strict=True))
    triples, odd = split_lines(b"".join(block.content for block in blocks), predicates)
    starts = pl.Series([0, *(block.content.count(b"\n") for block in blocks[:-1])], dtype=pl.UInt32).cum_sum()
    owner = pl.lit(starts).search_sorted(pl.col("line"), side="right") - 1 if len(blocks) > 1 else pl.lit(0, pl.UInt32)
    tables = [triples.with_columns(block=owner)]
    facts = odd.filter(IS_FACT).with_columns(block=owner).group_by("block", maintain_order=True) if len(odd) else ()
    for (place,), lines in facts:
        lines = lines.select(pl.col("line") - starts[place], "text")
        mended, bad = read_odd_lines(blocks[place], lines, predicates, skip_invalid)
        tables += [table.with_columns(block=pl.lit(place, pl.UInt32)) for table in mended]
        invalid.append(bad)
    triples = pl.concat(tables).drop("line")
    if (sizes := triples["object"].str.len_bytes()).gt(MAX_LITERAL_BYTES).any():
        longest = triples.row(sizes.arg_max(), named=True)
        raise too_long(f"{blocks[longest['block']].path}: <{longest['subject']}>")
    quoted = int(odd["text"].str.contains(QUOTED).sum()) if len(odd) else 0
    passed = Counter({"invalid lines": sum(invalid), "statements about statements": quoted})
    if any(block.offset is None for block in blocks):
        triples = jsonld.with_iris(triples)
    return _scope_blank_nodes(triples, blocks), passed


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
    marks = pl.Series([hashlib.blake2b(os.fsencode(block.path), digest_size=6).hexdigest() for block in blocks])
    mark = marks.gather(triples["block"])
    return triples.with_columns((triples[name] + mark).zip_with(mask, triples[name]) for name, mask in blank.items())
