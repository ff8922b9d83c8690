"""The data under validation, with a number for each term."""

import polars as pl

from kgstem.mapping.paths import Alternatives, Chain, Inverse, Predicate, PropertyPath, Repeat
from kgstem.rdf.terms import term
from kgstem.rdf.triples import SPO


class Data:
    def __init__(self, triples: pl.DataFrame, constants: list[str]) -> None:
        """`constants` are terms that the shapes name, whether or not the data has them."""
        self.terms = (
            pl.concat([triples["s"], triples["o"], pl.Series(constants, dtype=pl.String)]).unique().rename("term")
        )
        self._numbering = pl.Enum(self.terms)
        numbered = triples.select(SPO).with_columns(
            pl.col("s", "o").cast(self._numbering).to_physical().cast(pl.UInt32)
        )
        self._edges = {
            key[0]: edges.unique() for key, edges in numbered.partition_by("p", as_dict=True, include_key=False).items()
        }

    def numbers(self, terms: list[str]) -> pl.Series:
        return self.terms.is_in(terms).arg_true()

    def edges(self, predicate: str) -> pl.DataFrame:
        return self._edges.get(predicate, pl.Schema({"s": pl.UInt32, "o": pl.UInt32}).to_frame())

    def instances(self, class_term: str) -> pl.Series:
        subclasses = Repeat(Predicate(term("rdfs:subClassOf")[1:-1]), "*")
        path = Inverse(Chain((Predicate(term("rdf:type")[1:-1]), subclasses)))
        return self.values(self.numbers([class_term]), path)["value"]

    def values(self, focus: pl.Series, path: PropertyPath | None) -> pl.DataFrame:
        """Distinct pairs of `focus` and `value`."""
        pairs = pl.DataFrame({"focus": focus, "value": focus})
        return pairs if path is None else self._follow(pairs, path, backward=False)

    def _follow(self, pairs: pl.DataFrame, path: PropertyPath, backward: bool) -> pl.DataFrame:
        if pairs.is_empty():
            return pairs
        match path:
            case Predicate(iri):
                start, end = ("o", "s") if backward else ("s", "o")
                return (
                    pairs.join(self.edges(f"<{iri}>"), left_on="value", right_on=start)
                    .select("focus", value=end)
                    .unique()
                )
            case Inverse(inner):
                return self._follow(pairs, inner, not backward)
            case Alternatives(options):
                return pl.concat(
                    [pairs.clear(), *(self._follow(pairs, option, backward) for option in options)]
                ).unique()
            case Chain(steps):
                for step in steps[::-1] if backward else steps:
                    pairs = self._follow(pairs, step, backward)
                return pairs
            case Repeat(inner, modifier):
                reached = new = self._follow(pairs, inner, backward)
                while modifier != "?" and new.height:
                    new = self._follow(new, inner, backward).join(reached, on=["focus", "value"], how="anti")
                    reached = pl.concat([reached, new])
                return reached if modifier == "+" else pl.concat([pairs, reached]).unique()
        raise AssertionError("SHACL has no negated paths")
