"""Complete results from servers that cap, cut and time out: every result is checked against a count."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import polars as pl

from kgstem.rdf.terms import iri
from kgstem.sparql.store import Store, TooMuch

PAGE_ROWS = 250_000
LOCAL_PAGE_ROWS = 4_000_000
SORTED_PAGE_ROWS = 5_000
BULK_ROWS = 200
ALL_ROWS = 2_000_000_000
BATCH_IRIS = 1_000
EMBEDDED_BATCH_IRIS = 20_000
MAX_FAILURES = 6
"""In a row, each time with a request a quarter the size."""
BUCKETS_PER_PAGE = 16
IS_LITERAL = "isLiteral(?o)"
_NODE_NUMBER = "<LONG::bif:iri_id_num>(?s)"
_TRUTHS = ["1", "0", "true", "false"]


@dataclass(frozen=True)
class Select:
    columns: dict[str, str]
    """Name to expression."""
    pattern: str
    distinct: bool = False

    @classmethod
    def of(cls, variables: str, pattern: str, distinct: bool = True) -> "Select":
        return cls({name.lstrip("?"): name for name in variables.split()}, pattern, distinct)

    def text(self, *more: str) -> str:
        parts = (term if term == f"?{name}" else f"({term} AS ?{name})" for name, term in self.columns.items())
        return f"SELECT {'DISTINCT ' * self.distinct}{' '.join([*parts, *more])} {{ {self.pattern} }}"


def count(store: Store, select: Select, divisible: bool = False, at_most: int = ALL_ROWS) -> int:
    # Without a LIMIT, Virtuoso may plan the count twenty times slower than the query itself.
    pattern = select.text() if select.distinct else f"SELECT * {{ {select.pattern} }} LIMIT {at_most}"
    reply = store.select(f"SELECT (COUNT(*) AS ?rows) {{ {pattern} }}", divisible=divisible)
    numbers = reply.get_column("rows", default=pl.Series([""]))
    if len(numbers) != 1 or not (numbers[0] or "").isdecimal():
        raise TooMuch(f"{store.name} did not answer a COUNT query with a number.")
    return int(numbers[0])


def select_all(store: Store, select: Select, expected: int | None = None, max_offsets: int = ALL_ROWS) -> pl.DataFrame:
    """Every row. The column `page` tells replies apart, since a blank node's label may hold in one reply only.

    The cost of offsets grows with the square of their number, so a caller with another way can limit them.
    """
    if not store.remote:
        return _fetch(store, select).with_columns(page=0)
    expected = count(store, select) if expected is None else expected
    if expected <= _page_rows(store):
        with suppress(TooMuch):
            return _in_one_reply(store, select, expected)
    if store.row_cap and select.columns.get("s") == "?s" and store.is_virtuoso:
        with suppress(TooMuch):
            return _in_ranges(store, select, expected)
    if expected > max_offsets * _page_rows(store):
        raise TooMuch(f"{store.name} sends only {_page_rows(store):,} of {expected:,} rows at a time.")
    return _in_pages(store, select)


def select_iris(store: Store, pattern: str) -> pl.Series:
    """The distinct IRIs that `?s` takes."""
    return select_all(store, Select.of("?s", f"{pattern} FILTER(isIRI(?s))"))["s"]


def select_batches(
    store: Store, iris: Sequence[str], select_for: Callable[[Sequence[str]], Select]
) -> Iterator[tuple[Sequence[str], pl.DataFrame]]:
    """Every row for the IRIs, in batches that each fit one reply, unless a single IRI has more rows than fit."""
    size = largest = BATCH_IRIS if store.remote else EMBEDDED_BATCH_IRIS
    done = failures = 0
    while batch := iris[done : done + size]:
        select = select_for(batch)
        if len(batch) == 1 or not store.remote:
            rows = select_all(store, select)
            expected = len(rows)
        else:
            try:
                expected = count(store, select, divisible=True)
                if expected > (store.row_cap or PAGE_ROWS):
                    size = min(len(batch) - 1, _fitting(store, len(batch), expected))
                    continue
                rows = _in_one_reply(store, select, expected)
            except TooMuch:
                if (failures := failures + 1) == MAX_FAILURES:
                    raise
                size = max(1, len(batch) // 4)
                continue
        yield batch, rows
        done, failures = done + len(batch), 0
        if store.remote:
            size = min(largest, 2 * size, _fitting(store, len(batch), expected))


def _page_rows(store: Store) -> int:
    return store.row_cap or (LOCAL_PAGE_ROWS if store.is_local else PAGE_ROWS)


def _fitting(store: Store, iris: int, rows: int) -> int:
    return max(1, int(0.9 * iris * (store.row_cap or PAGE_ROWS) / max(rows, 1)))


def _fetch(store: Store, select: Select, modifiers: str = "", bulk: bool = False) -> pl.DataFrame:
    # CSV that is cut still parses, so each row ends in a mark, or in a truth that serves as one.
    last, expression = list(select.columns.items())[-1]
    mark, text = (last, select.text()) if expression == IS_LITERAL else ("whole", select.text("(1 AS ?whole)"))
    rows = store.select(text + modifiers, bulk, divisible=True)
    if not {*select.columns, mark} <= set(rows.columns) or not rows[mark].is_in(_TRUTHS).fill_null(False).all():
        raise TooMuch(f"{store.name} sent results that are cut short or broken.")
    return rows.select(*select.columns)


def _in_one_reply(store: Store, select: Select, expected: int) -> pl.DataFrame:
    if expected == 0:
        return pl.DataFrame(schema=dict.fromkeys(select.columns, pl.String)).with_columns(page=0)
    rows = _fetch(store, select, bulk=expected > BULK_ROWS)
    if len(rows) != expected:
        if 0 < len(rows) < expected and len(rows) % 10 == 0:
            store.row_cap = len(rows)  # Caps are round numbers; a time-out cuts anywhere.
        raise TooMuch(f"{store.name} sent {len(rows):,} of {expected:,} rows.")
    return rows.with_columns(page=0)


def _in_ranges(store: Store, select: Select, expected: int) -> pl.DataFrame:
    """Virtuoso numbers its nodes. Counts by the number of ?s show which ranges of them fill a reply."""
    width = max(1, _page_rows(store) // BUCKETS_PER_PAGE)
    counted = "COUNT(DISTINCT ?s)" if select.distinct else "COUNT(*)"
    bucket = f"BIND({_NODE_NUMBER} / {width} AS ?bucket)"
    grouped = f"SELECT ?bucket ({counted} AS ?size) {{ {select.pattern} {bucket} }} GROUP BY ?bucket"
    buckets = select_all(store, Select.of("?bucket ?size", grouped, distinct=False))
    ranges: list[tuple[int, int, int]] = []
    for number, size in sorted(
        buckets.select(pl.col("bucket", "size").cast(pl.Int64, strict=False)).drop_nulls().rows()
    ):
        fits = ranges and ranges[-1][2] + size <= _page_rows(store)
        first, _, earlier = ranges.pop() if fits else (number, number, 0)
        ranges.append((first, number + 1, earlier + size))
    if sum(size for _, _, size in ranges) != expected:
        raise TooMuch(f"{store.name} counted other rows by range than in all.")

    def page(part: tuple[int, int, int]) -> pl.DataFrame:
        within = f"FILTER({_NODE_NUMBER} >= {part[0] * width} && {_NODE_NUMBER} < {part[1] * width})"
        some = replace(select, pattern=f"{select.pattern} {within}")
        return _in_one_reply(store, some, part[2]) if part[2] <= _page_rows(store) else _in_pages(store, some)

    return pl.concat(rows.with_columns(page=number) for number, rows in enumerate(store.each(page, ranges)))


def _in_pages(store: Store, whole: Select) -> pl.DataFrame:
    """Unsorted pages are cheap, and right if the count agrees. If not, the server has to sort."""
    ways = (_unsorted_page, _page_rows(store), whole), (_sorted_page, SORTED_PAGE_ROWS, replace(whole, distinct=True))
    for page_after, size, select in ways:
        cause = ""
        expected = count(store, select)
        pages = [_in_one_reply(store, select, 0)]
        received = failures = 0
        while received < expected and failures < MAX_FAILURES:
            size = min(size, expected)
            try:
                page = page_after(store, select, pages[-1], received, size)
            except TooMuch as error:
                cause, failures, size = f" {error}", failures + 1, max(1, size // 4)
                continue
            cause, failures = "", 0
            if page.is_empty():
                break
            pages.append(page.with_columns(page=len(pages)))
            received += len(page)
        rows = pl.concat(pages).unique(list(select.columns))
        if len(rows) == expected == count(store, select):
            return rows
    raise TooMuch(
        f"Cannot read {store.name} completely: {len(rows):,} of {expected:,} rows arrived.{cause} "
        "If its data is changing, try again later; otherwise raise its limits, or read a dump."
    )


def _unsorted_page(store: Store, select: Select, last: pl.DataFrame, offset: int, size: int) -> pl.DataFrame:
    return _fetch(store, select, f" LIMIT {size} OFFSET {offset}", bulk=True)


def _sorted_page(store: Store, select: Select, last: pl.DataFrame, offset: int, size: int) -> pl.DataFrame:
    if select.columns == {"s": "?s"}:
        # Virtuoso loses rows with non-ASCII IRIs if the cursor is a plain string.
        after = f" FILTER(STR(?s) > STR({iri(last['s'][-1])}))" if offset else ""
        return _fetch(store, Select.of("?s", select.pattern + after), f" ORDER BY STR(?s) LIMIT {size}")
    # Virtuoso refuses to sort and slice past 10,000 rows in one SELECT.
    variables = " ".join(f"?{name}" for name in select.columns)
    outer = Select.of(variables, f"{select.text()} ORDER BY {variables}", distinct=False)
    return _fetch(store, outer, f" LIMIT {size} OFFSET {offset}")
