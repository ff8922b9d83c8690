"""Give entities the categories of a pivot thesaurus."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Unpack

import polars as pl

from kgstem import sources, thesauri
from kgstem.arguments import verb
from kgstem.errors import KgstemError
from kgstem.files import FilePath
from kgstem.links import Links, read_links, require_iris
from kgstem.links.model import PAIR
from kgstem.mapping import Field, MappingLike, Side, load_mapping
from kgstem.mapping.names import compact, expand
from kgstem.mapping.paths import any_of, parse_path
from kgstem.options import ReadOptions, SourceLike
from kgstem.outputs import guarded
from kgstem.pipeline.settings import CHOICES
from kgstem.rdf.terms import node_term
from kgstem.rdf.triples import check_rdf_output, write_triples
from kgstem.sources.terms import read_terms

SHOWN = 20


@dataclass(frozen=True)
class Categories:
    frame: pl.DataFrame
    """Each `entity` with each of its pivot `concept`s."""
    aligned: int
    """How many of the source's categories have a pivot concept."""
    unaligned: pl.DataFrame
    """The other `category`s, by their number of `entities`, with any proposed `concept`, `relation` and `score`."""
    predicate: str
    source_triples: pl.DataFrame | None

    @guarded
    def write(self, path: FilePath | None) -> None:
        require_iris(
            Links(self.frame.select(source="entity", target="concept"), self.predicate), "Cannot write categories"
        )
        triples = self.frame.select(
            s=node_term(pl.col("entity")), p=pl.lit(f"<{self.predicate}>"), o=node_term(pl.col("concept"))
        )
        write_triples(
            triples
            if self.source_triples is None
            else pl.concat([self.source_triples, triples]).unique(maintain_order=True),
            path,
        )

    @guarded
    def write_proposals(self, path: FilePath) -> None:
        """As an alignment, to check and then pass back."""
        write_triples(thesauri.proposal_triples(self.unaligned.drop_nulls("concept")), path)

    def __str__(self) -> str:
        lines = [
            f"Entities with a pivot category: {self.frame['entity'].n_unique():,}.",
            f"Categories aligned: {self.aligned:,}. Not aligned: {self.unaligned.height:,}, "
            f"with proposals for {self.unaligned['concept'].count():,}.",
        ]
        for row in self.unaligned.head(SHOWN).iter_rows(named=True):
            proposal = f"skos:{row['relation']} {compact(row['concept'])}" if row["concept"] else "no proposal"
            lines.append(f"  {row['category']} ({row['entities']:,}): {proposal}")
        return "\n".join(lines)


@verb
def categories(
    source: SourceLike,
    *,
    alignment: SourceLike | Sequence[SourceLike] | None = None,
    pivot: SourceLike | None = None,
    mapping: MappingLike | None = None,
    output: FilePath | None = None,
    proposals: FilePath | None = None,
    broader: bool = False,
    with_source: bool = False,
    predicate: str = "schema:category",
    **options: Unpack[ReadOptions],
) -> Categories:
    """Apply an alignment from publishers' categories to the `pivot` thesaurus, and propose matches for the rest.

    `broader` adds each concept's ancestors. `with_source` puts the source's own triples in the output, which can then
    be matched as it is.
    """
    alignments = list(alignment) if isinstance(alignment, list | tuple) else [] if alignment is None else [alignment]
    if not alignments and pivot is None:
        raise KgstemError("Give --pivot with the thesaurus, --alignment with the matches, or both.")
    for path in (output, proposals):
        check_rdf_output(path)
    opened = sources.open_source(source, options)
    records = sources.read(opened, _side(mapping, opened), options)
    used = pl.concat(records.values.values())
    used = used.select(entity=records.ids.gather(used["row"]), category="value").unique()
    if used.is_empty():
        raise KgstemError(
            f"No entity of {opened.name} has a category. Give -m a mapping with a field of kind category."
        )
    thesaurus = _thesaurus(opened, alignments, pivot, options)
    aligned = thesauri.align(used["category"], thesaurus)
    if broader:
        within = thesaurus.parents.filter(pl.col("concept").is_in(thesaurus.concepts.implode()))
        aligned = thesauri.with_ancestors(aligned, within)
    unaligned = used.join(aligned, on="category", how="anti").group_by("category").agg(entities=pl.len())
    unaligned = unaligned.join(thesauri.propose(unaligned["category"], thesaurus), on="category", how="left")
    result = Categories(
        used.join(aligned, on="category").select("entity", "concept").unique().sort("entity", "concept"),
        aligned["category"].n_unique(),
        unaligned.sort("entities", "category", descending=[True, False]),
        expand(predicate),
        read_terms([opened], options) if with_source else None,
    )
    if output is not None:
        result.write(output)
    if proposals is not None:
        result.write_proposals(proposals)
    return result


def _side(mapping: MappingLike | None, opened: sources.Source) -> Side:
    """Only the category fields. The built-in mappings also read LODE's categories; the default, of any entity."""
    loaded = load_mapping(mapping or "place", CHOICES, sources.declared_prefixes([opened]))
    fields = {name: field for name, field in loaded.source.fields.items() if field.kind == "category"}
    if mapping in (None, "place", "event"):
        usual: Field = load_mapping("place").source.fields["category"]
        fields = {"category": replace(usual, path=any_of(filter(None, [usual.path, parse_path("lode:hasCategory")])))}
    if not fields:
        raise KgstemError(f"The mapping {loaded.name} has no field of kind category.")
    return replace(loaded.source, fields=fields, classes=loaded.source.classes if mapping else ())


def _thesaurus(opened: sources.Source, alignments: list[Any], pivot: Any, options: ReadOptions) -> thesauri.Thesaurus:
    """The source may hold its own categories' labels, parents and matches."""
    predicates = [found[1:-1] for found in thesauri.PREDICATES]
    plain: ReadOptions = {"contexts": options.get("contexts", ())}
    tabular = [given for given in alignments if sources.is_table(given)]
    graphs = [given for given in (*alignments, pivot, opened) if given is not None and not sources.is_table(given)]
    triples = read_terms(graphs, plain, predicates[:-1])
    listed = [read_links(path).frame.select(category=PAIR[0], concept=PAIR[1]) for path in tabular]
    thesaurus = thesauri.build_thesaurus(
        triples,
        None if pivot is None else read_terms([pivot], plain, predicates),
        pl.concat([thesauri.PAIRS.to_frame(), *listed]),
    )
    if thesaurus.concepts.is_empty():
        raise KgstemError(
            "Found no pivot concept: --pivot needs skos:Concepts, and --alignment skos:closeMatch or skos:broadMatch."
        )
    return thesaurus
