"""The rules that choose a field's value within a cluster."""

from dataclasses import dataclass

import polars as pl

from kgstem.errors import KgstemError
from kgstem.fields.language.normalise import normalise
from kgstem.fusing.routes import Route, ends
from kgstem.mapping import Field
from kgstem.parsing.coordinates import parse_points
from kgstem.rdf.terms import language_of, lexical

RULES = {
    "most-common": ["votes", "rank", "spellings", "length"],
    "preferred": ["rank", "votes", "spellings", "length"],
    "longest": ["length", "rank", "votes", "spellings"],
    "all": [],
}
"""What each rule looks at, in order. The first record by IRI breaks the last tie."""
_WORDY = ("name", "text", "address", "category")


@dataclass(frozen=True)
class Choice:
    field: Field
    rule: str
    is_given: bool
    """The user named the rule. If not, the field follows an earlier one with which it belongs."""

    @property
    def family(self) -> str | None:
        """Start and end, or street and postcode, are best taken from one record."""
        return "address" if _is_postal(self.field) else "time" if self.field.kind == "time" else None

    def role(self, route: Route) -> str | None:
        """`lat`, `lon` or `value` if the field's values lie at the end of this route."""
        paths = {"lat": self.field.lat, "lon": self.field.lon, "value": self.field.path}
        return next((role for role, path in paths.items() if path and len(route) in ends(path, route)), None)

    def leads_on(self, route: Route) -> bool:
        return any(
            path and len(route) + 1 in ends(path, route) for path in (self.field.lat, self.field.lon, self.field.path)
        )


def choice_for(field: Field, rule: str | None, has_preference: bool) -> Choice:
    if rule is None:
        several = field.kind in ("category", "identifier") and not _is_postal(field)
        return Choice(field, "all" if several else "preferred" if has_preference else "most-common", is_given=False)
    name = rule.strip().lower().replace("_", "-").replace(" ", "-")
    if name not in RULES:
        raise KgstemError(f"--rule {field.name}={rule}: the rules are {', '.join(RULES)}.")
    if name == "preferred" and not has_preference:
        raise KgstemError(f"--rule {field.name}=preferred needs --prefer PUBLISHER.")
    return Choice(field, name, is_given=True)


def _is_postal(field: Field) -> bool:
    return field.kind == "address" or "postcode" in field.cleaners


def choose(values: pl.DataFrame, choice: Choice) -> pl.DataFrame:
    """The winning rows of one field's values. A record wins as a whole, so that what it says together stays so.

    Rows need `cluster`, `member`, `rank`, `role`, `s`, `o`, `direct`, and `held`, which an earlier field's win sets.
    """
    if choice.rule == "all":
        return values
    is_text = choice.field.kind in ("name", "text")
    values = _with_languages(values) if is_text else values.with_columns(language=pl.lit(""))
    offers = _points(values) if choice.field.kind == "geo" else _texts(values, choice.field.kind in _WORDY)
    contest = ["cluster", "language"]
    offers = offers.with_columns(
        votes=pl.col("member").n_unique().over(*contest, "key"),
        spellings=pl.len().over(*contest, "text"),
        length=pl.col("text").str.len_chars(),
        rank=-pl.col("rank").cast(pl.Int64),
    )
    merits = ["usable", *([] if choice.is_given else ["held"]), *RULES[choice.rule]]
    ordered = offers.sort(*merits, "member", "text", descending=[True] * len(merits) + [False, False])
    winners = ordered.unique(contest, keep="first").select(*contest, "member", best="text")
    won = values.join(winners, on=[*contest, "member"])
    if is_text and choice.rule != "preferred":
        return won.filter(~pl.col("direct") | (lexical(pl.col("o")) == pl.col("best")))
    return won


def _with_languages(values: pl.DataFrame) -> pl.DataFrame:
    """Each language has its own contest. Untagged text takes part in the cluster's commonest language."""
    values = values.with_columns(language=pl.when("direct").then(language_of(pl.col("o"))))
    counts = values.drop_nulls("language").group_by("cluster", "language").len()
    usual = counts.sort("len", "language", descending=[True, False]).unique("cluster", keep="first")
    values = values.join(usual.select("cluster", usual="language"), on="cluster", how="left")
    return values.with_columns(language=pl.coalesce("language", "usual", pl.lit(""))).drop("usual")


def _texts(values: pl.DataFrame, is_wordy: bool) -> pl.DataFrame:
    offers = values.with_columns(text=lexical(pl.col("o")))
    key = normalise(offers["text"]) if is_wordy else offers["text"].str.strip_chars().str.to_lowercase()
    return offers.with_columns(key=key, usable=pl.col("text").str.strip_chars() != "")


def _points(values: pl.DataFrame) -> pl.DataFrame:
    """One offer per node with coordinates. Half a point, or an impossible one, wins only where there is no other."""
    nodes = values.with_columns(text=lexical(pl.col("o")))
    parts = {role: pl.when(role=role).then("text").min() for role in ("value", "lat", "lon")}
    nodes = nodes.group_by("cluster", "language", "member", "rank", "s").agg(pl.col("held").any(), **parts)
    points = parse_points(nodes).select(key=pl.format("{} {}", pl.col("lat").round(5), pl.col("lon").round(5)))
    text = pl.concat_str("lat", "lon", "value", separator=" ", ignore_nulls=True)
    return nodes.with_columns(points["key"], text=text, usable=points["key"].is_not_null())
