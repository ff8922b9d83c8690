"""`--schema`: what a run's links say of the two sources' vocabularies."""

import polars as pl

from kgstem import files, sources
from kgstem.errors import KgstemError
from kgstem.links import Links
from kgstem.pipeline.run import Run
from kgstem.sources.blank_nodes import with_entities_named
from kgstem.sources.ontology import load_ontology


def check_schema_path(path: files.FilePath) -> None:
    if not files.plain_name(path).endswith((".rdf", ".sssom.tsv")):
        raise KgstemError(f"Cannot write {path}: end its name with .rdf for an Alignment, or with .sssom.tsv.")
    files.check_writable(path)


def schema_links(run: Run) -> Links:
    from kgstem.inference.correspondences import correspondences

    settings, links = run.job.settings, run.links
    if not settings.linking or any(map(sources.is_table, settings.sources)):
        raise KgstemError("--schema is for a link between two RDF sources. For tables, see `kgstem inspect`.")

    def triples(number: int, end: str) -> pl.DataFrame:
        read = sources.read_triples(settings.sources[number], settings.options)
        ontology = load_ontology(read, settings.options)
        return with_entities_named(read, ontology, settings.sides[number].classes, links.frame[end])

    return Links(correspondences(triples(0, "source"), triples(1, "target"), links.frame), provenance=links.provenance)
