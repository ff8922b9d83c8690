"""What a KB says of its register, and the register that can be rebuilt from that."""

from contextlib import suppress
from dataclasses import replace

import polars as pl

from kgstem import outputs, progress, sources, sparql
from kgstem.building.assembling import DERIVED_FROM
from kgstem.building.following import Sighting
from kgstem.building.gathering import HeldTriples
from kgstem.building.job import JobFile
from kgstem.building.matching import read_records
from kgstem.building.register import ENTITIES, GONE, LIVING, MERGED, RECORDS, VERSION, Register
from kgstem.errors import KgstemError
from kgstem.publishing import published_kb
from kgstem.rdf.terms import datatype_of, is_literal, language_of, lexical, term
from kgstem.rdf.triples import SPO, as_terms
from kgstem.sources.files.ntriples import TRIPLES
from kgstem.sources.source import NoEntities
from kgstem.sources.venues import PLACE
from kgstem.vocabulary import MINTED

_EDITION, _FORMAT, _SPACE = "<urn:kgstem:edition>", "<urn:kgstem:registerVersion>", term("void:uriSpace")
_DEPRECATED, _REPLACED_BY, _SAME_AS = term("owl:deprecated"), term("dct:isReplacedBy"), term("owl:sameAs")


def register_triples(register: Register) -> pl.DataFrame:
    """The retired IRIs with their records and survivors, and the KB's edition."""

    def stating(rows: pl.DataFrame, subject: str, predicate: str, value: pl.Expr) -> pl.DataFrame:
        return rows.select(s="<" + pl.col(subject) + ">", p=pl.lit(predicate), o=value).drop_nulls()

    retired, survivor = register.entities.filter(pl.col("status") != LIVING), "<" + pl.col("replaced_by") + ">"
    had = pl.concat(register.records.select("id", iri=column) for column in ("entity", "former"))
    parts = [
        stating(retired, "iri", _DEPRECATED, pl.lit(f'"true"^^{term("xsd:boolean")}')),
        stating(retired, "iri", _REPLACED_BY, survivor),
        stating(retired, "iri", _SAME_AS, survivor),
        stating(had.join(retired, "iri", "semi"), "iri", DERIVED_FROM, "<" + pl.col("id") + ">"),
    ]
    numbers = {_FORMAT: VERSION, _EDITION: register.edition}
    about = [(_SPACE, f'"{register.base}"'), *((name, f'"{n}"^^{term("xsd:integer")}') for name, n in numbers.items())]
    head = pl.DataFrame([(_node(register.base), *stated) for stated in about], SPO, orient="row")
    return pl.concat([pl.concat(parts).unique().sort(SPO), head])


def _node(base: str) -> str:
    return f"<urn:kgstem:kb:{base}>"


def claim_register(job: JobFile) -> Register:
    """The job's own, unless that is missing or the store holds a later edition. It locks the job's folder."""
    outputs.claim(job.folder)
    path = job.register
    own = Register.read(path) if path.exists() else Register(job.base)
    if own.base != job.base:
        raise KgstemError(
            f"{job.path} has published its IRIs under {own.base}, and they would lead nowhere. Put `base` back, or "
            f"delete {job.folder} to begin a new KB."
        )
    if job.publish and _published_edition(job) > own.edition:
        where, kb = f"<{job.publish.graph}>", published_kb(job.publish.store, job.publish.graph, job.publish.name)
    elif not path.exists() and job.output.exists() and job.output.stat().st_size:
        where, kb = str(job.output), as_terms(sources.read_triples(job.output))
    else:
        return own
    if kb.filter(s=_node(job.base)).is_empty():
        return own
    progress.note(f"{path} is {'out of date' if path.exists() else 'missing'}, so it is rebuilt from {where}.")
    return replace(_rebuilt(job, kb), aliases=own.aliases, inventory=own.inventory)


def _published_edition(job: JobFile) -> int:
    if not job.publish or not sparql.is_store(job.publish.store):
        return 0
    with sparql.open_store(job.publish.store) as store:
        found = store.select(f"SELECT ?n WHERE {{ GRAPH <{job.publish.graph}> {{ {_node(job.base)} {_EDITION} ?n }} }}")
    return max(map(int, found["n"]), default=0)


def _rebuilt(job: JobFile, kb: pl.DataFrame) -> Register:
    """Each record of a living entity is taken to have that entity's values."""

    def stated(*predicates: str) -> pl.DataFrame:
        rows = kb.filter(pl.col("p").is_in(predicates)).select(iri=lexical(pl.col("s")), value=lexical(pl.col("o")))
        return (
            rows.filter(pl.col("iri").str.strip_prefix(job.base).str.contains("^[0-9a-f]{12}$")).unique().sort(pl.all())
        )

    version, edition = (
        max(map(int, kb.filter(p=name).select(lexical(pl.col("o"))).to_series())) for name in (_FORMAT, _EDITION)
    )
    if version > VERSION:
        raise KgstemError("The KB was built by a later kgstem. Upgrade this one.")
    read = _entities_of(job, kb)
    survivors = stated(_REPLACED_BY).unique("iri", keep="first").rename({"value": "replaced_by"})
    is_retired = pl.col("iri").is_in(stated(_DEPRECATED)["iri"].implode())
    # The sources may say what a living entity was derived from too, but only we give it a minted id.
    links = pl.concat(
        [stated(_SAME_AS), stated(DERIVED_FROM).filter(is_retired | pl.col("value").str.starts_with(MINTED))]
    )
    status = pl.when(pl.col("replaced_by").is_not_null()).then(pl.lit(MERGED)).when(is_retired).then(pl.lit(GONE))
    entities = (
        pl.concat([links, stated(_DEPRECATED)]).select("iri").unique(maintain_order=True).join(survivors, "iri", "left")
    )
    entities = entities.join(read.records.select("mapping", iri="id"), "iri", "left")
    entities = entities.with_columns(status=status.otherwise(pl.lit(LIVING)), born=pl.lit(0, pl.Int32))

    links = links.join(entities.select(value="iri"), "value", "anti").join(entities, "iri").rename({"value": "id"})
    formers = links.filter(status=MERGED).group_by("id").agg(former=pl.col("iri").min())
    records = (
        links.sort(pl.col("status") != LIVING, "iri").unique("id", keep="first").join(formers, "id", "left").sort("id")
    )
    records = records.with_columns(entity="iri", present=pl.col("status") == LIVING)
    rows = records.with_row_index("own").join(read.records.with_row_index("row").select("row", iri="id"), "iri")
    values = read.values.join(rows.select("row", "own"), "row").with_columns(row="own").drop("own")
    tables = (
        table.match_to_schema(schema, missing_columns="insert", extra_columns="ignore")
        for table, schema in ((records, RECORDS), (entities, ENTITIES))
    )
    return Register(job.base, edition, records=next(tables), values=values, entities=next(tables))


def _entities_of(job: JobFile, kb: pl.DataFrame) -> Sighting:
    value = pl.col("o")
    triples = kb.select(
        subject=lexical(pl.col("s")),
        predicate=lexical(pl.col("p")),
        object=lexical(value),
        language=language_of(value),
        datatype=datatype_of(value),
        literal=is_literal(value),
    ).match_to_schema(TRIPLES, missing_columns="insert")
    with suppress(NoEntities), progress.silenced():
        read = Sighting.of(read_records(job, HeldTriples(triples, "the KB", {"skip_invalid": True}))[0])
        return replace(read, values=read.values.filter(pl.col("field") != PLACE))
    return Sighting(RECORDS.to_frame(), Register(job.base).values)
