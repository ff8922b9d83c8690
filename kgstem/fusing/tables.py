"""Fusing the rows of one table."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from kgstem import files, sources
from kgstem.errors import KgstemError
from kgstem.fusing.clusters import Request, Summary
from kgstem.fusing.rules import choice_for, choose
from kgstem.links.delimited import defuse, read_table
from kgstem.mapping import Field, Mapping
from kgstem.options import ReadOptions
from kgstem.outputs import guarded
from kgstem.rdf.terms import text_term
from kgstem.sources.selection import apply_options
from kgstem.sources.tables.columns import axes_of, columns_of, publisher_columns
from kgstem.sources.tables.ids import find_id_column, row_ids, under_base
from kgstem.sources.tables.table import Table, as_text

JOINT = " | "
MEMBERS_COLUMN, ORIGINS_COLUMN = "same as", "value origins"


@dataclass(frozen=True)
class FusedTable(Summary):
    frame: pl.DataFrame
    """The table's columns, and the other members' ids. Several values share a cell, with ` | ` between."""
    origins: pl.DataFrame
    """For each value of a fused row: `entity`, `column`, `value`, and the `record` that it came from."""

    @guarded
    def write(self, path: files.FilePath | None, origins: files.FilePath | None = None) -> None:
        """Origins go in a last column, or in their own table if it is named."""
        frame = self.frame
        if origins is not None:
            _write(self.origins, origins)
        else:
            stated = self.origins.unique(["entity", "column", "record"], maintain_order=True).group_by("entity")
            notes = stated.agg(pl.format("{}: {}", "column", "record").str.join(JOINT).alias(ORIGINS_COLUMN))
            frame = frame.join(notes, left_on=frame.columns[0], right_on="entity", how="left", maintain_order="left")
        _write(frame, path)


def check_table_output(path: files.FilePath | None) -> None:
    if path is not None:
        if not files.plain_name(path).endswith(".csv"):
            raise KgstemError(f"Cannot write {path}: a fused table is a table, so end its name with .csv.")
        files.check_writable(path)


def chosen_before(previous: files.FilePath) -> pl.Series:
    return read_table(previous).frame.to_series(0)


def fuse_table(
    opened: sources.Source, mappings: Sequence[Mapping], request: Request, options: ReadOptions
) -> FusedTable:
    table, side = opened.table(), apply_options(mappings[-1].source, options)
    id_column = find_id_column(table, side.id_column)
    ids = under_base(row_ids(table, id_column, options.get("skip_invalid", False)).ids, side.base).rename("member")
    names = [name for name in table.frame.columns if name != id_column]
    if not names:
        raise KgstemError(f"{table.name} has only ids, so there is nothing to fuse.")
    for name in sorted({MEMBERS_COLUMN, ORIGINS_COLUMN} & set(names)):
        raise KgstemError(f"{table.name} has a column `{name}`, which fusing adds. Rename it, or fuse the original.")
    id_column = id_column or ("id (made)" if "id" in names else "id")
    if len(opened.members) == 2:
        request = replace(request, links=_between(request.links, ids, [own.label for own in opened.members], side.base))
    cells = {name: _cells(table, name) for name in names}
    publisher = next(
        (cells[name] for name in publisher_columns(table)),
        pl.repeat(None, len(ids), dtype=pl.String, eager=True),
    )
    members = request.members(ids, pl.DataFrame({"member": ids, "publisher": publisher}).group_by("member").min())
    rows = ids.to_frame().with_row_index("s").drop_nulls().join(members, on="member", how="left")
    rows = rows.with_columns(is_fused=pl.col("entity").is_not_null(), entity=pl.coalesce("entity", "member"))
    is_alone = ~pl.col("is_fused") & pl.col("entity").is_unique()
    alone, rows = rows.filter(is_alone), rows.filter(~is_alone)
    values = _chosen_values(rows, cells, _fields(table, mappings, id_column), request)
    aliases = members.filter(pl.col("member") != pl.col("entity")).sort("member").select("entity", value="member")
    entities = rows.select("entity").unique()
    merged = {id_column: entities["entity"]}
    for name, found in {**{name: values.filter(column=name) for name in names}, MEMBERS_COLUMN: aliases}.items():
        joined = found.group_by("entity").agg("value").with_columns(pl.col("value").list.join(JOINT))
        merged[name] = entities.join(joined, on="entity", how="left", maintain_order="left")["value"]
    copied = {id_column: alone["entity"], **{name: column.gather(alone["s"]) for name, column in cells.items()}}
    frame = pl.concat([pl.DataFrame(merged), pl.DataFrame(copied)], how="diagonal").sort(pl.first())
    origins = values.filter("is_fused").select("entity", "column", "value", record="member")
    return FusedTable(members.select("member", "entity").sort("entity", "member"), frame, origins)


def _between(links: pl.DataFrame, ids: pl.Series, labels: list[str | None], base: str | None) -> pl.DataFrame:
    """`link` leaves the ids of its two tables as they are, even those that both have."""

    def known(own: pl.Series, label: str | None) -> pl.Series:
        start = under_base(pl.Series([f"{label}/"]), base).item()
        longer = start + own.str.strip_prefix(base or "")
        return own.zip_with(~longer.is_in(ids.implode()), longer)

    return pl.DataFrame([known(own, label) for own, label in zip(links, labels, strict=True)])


def _chosen_values(
    rows: pl.DataFrame, cells: dict[str, pl.Series], fields: list[tuple[Field, dict[str, str]]], request: Request
) -> pl.DataFrame:
    """The rows again, once for each `column` in which their `value` is kept."""
    request.check_rules({name for field, roles in fields for name in (field.name, *roles.values())})
    chosen = []
    leaders: dict[str | None, pl.Series] = {}
    for field, roles in fields:
        rule = next((request.rules[name] for name in (*roles.values(), field.name) if name in request.rules), None)
        choice = choice_for(field, rule, bool(request.prefer))
        values = pl.concat(
            rows.with_columns(role=pl.lit(role), column=pl.lit(name), value=cells[name].gather(rows["s"]))
            for role, name in roles.items()
        ).drop_nulls("value")
        held = pl.col("member").is_in(leaders.get(choice.family, rows["member"].clear()).implode())
        contest = values.filter("is_fused").with_columns(o=text_term(pl.col("value")), direct=True, held=held)
        won = choose(contest, choice).select(values.columns)
        if choice.family:
            leaders.setdefault(choice.family, won["member"])
        chosen.append(_distinct(pl.concat([won, values.filter(~pl.col("is_fused"))]), len(roles)))
    return pl.concat(chosen).sort("entity", "column", "member", "s")


def _cells(table: Table, name: str) -> pl.Series:
    text = as_text(table.frame[name])
    return text.list.join(JOINT) if text.dtype == pl.List else text


def _fields(table: Table, mappings: Sequence[Mapping], id_column: str) -> list[tuple[Field, dict[str, str]]]:
    """A field for each column, but one for latitude and longitude together, with the column for each role."""
    known = [
        field
        for mapping in reversed(mappings)
        for field in mapping.source.fields.values()
        if field.kind != "description"
    ]
    point = Field("geo", "geo")
    fields = [
        (field, dict(zip(("lat", "lon"), axes, strict=True)))
        for field in (*known, point)
        if (axes := axes_of(table, field))
    ][:1]
    taken = {id_column, *(name for _, roles in fields for name in roles.values())}
    for name in table.frame.columns:
        if name not in taken:
            field = next((field for field in known if name in columns_of(table, field, id_column)), Field(name, "text"))
            fields.append(
                (replace(field, kind="identifier") if name.lower() == "publisher" else field, {"value": name})
            )
    return fields


def _distinct(values: pl.DataFrame, width: int) -> pl.DataFrame:
    """Each value once per entity. Coordinates go by whole points, so that the two columns stay in step."""
    whole = values.filter(pl.len().over("s") == width) if width > 1 else values
    keyed = whole.sort("member", "s", "role").with_columns(
        whole=pl.concat_str(pl.col("value").first().over("s"), pl.col("value").last().over("s"), separator=" ")
    )
    lonely = values.join(whole, on="entity", how="anti").filter(pl.col("s") == pl.col("s").min().over("entity"))
    return pl.concat([keyed.unique(["entity", "role", "whole"], keep="first").drop("whole"), lonely])


def _write(frame: pl.DataFrame, path: files.FilePath | None) -> None:
    check_table_output(path)
    header = pl.DataFrame({"name": frame.columns}).select(defuse(pl.col("name"))).to_series()
    safe = frame.select(defuse(pl.nth(place)).alias(name) for place, name in enumerate(header))
    if path is None:
        sys.stdout.write(safe.write_csv())
        return
    with files.writing(path) as stream:
        stream.write(safe.write_csv().encode())
