"""The steps of a build, in order. Nothing is changed until all of them have passed."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace

import numpy as np
import polars as pl

from kgstem import files, progress, sparql
from kgstem.building.assembling import DERIVED_FROM, Kb, assemble
from kgstem.building.conforming import Conformed, conform
from kgstem.building.job import JobFile
from kgstem.building.lasting import Assignment
from kgstem.building.matching import Reading, job_for, read_sources
from kgstem.building.naming import entity_digests
from kgstem.building.register import GONE, LIVING, Register
from kgstem.building.result import Build
from kgstem.building.statements import claim_register, register_triples
from kgstem.building.stock import inventory_of, last_days_of
from kgstem.errors import KgstemError
from kgstem.links.inventory import TOLERATED, check_loss
from kgstem.pipeline.environment import environment
from kgstem.pipeline.run import Run, run_job
from kgstem.publishing import check_destination, prepare_kb
from kgstem.rdf.numbered import NumberedGraph
from kgstem.rdf.terms import term
from kgstem.rdf.triples import write_triples


def build_kb(job: JobFile, dry_run: bool, allow_removal: bool) -> Build:
    written = [job.folder, job.output, *filter(None, [job.origins])]
    with sparql.job(*job.addresses), files.together(written) as pending, ExitStack() as publishing:
        if (
            to := job.publish
        ):  # Only a first build tries whether it may write, so that one with no news sends no update.
            check_destination(to.store, to.graph, to.name, to.update_url, dry_run or job.register.exists())
        result, register, origins = _make(job, claim_register(job), allow_removal)
        if to:
            counted = register.entities.filter(pl.col("status") != GONE).select("until", s="<" + pl.col("iri") + ">")
            preparing = prepare_kb(
                result.triples, to.store, to.graph, to.name, to.update_url, dry_run, allow_removal, entities=counted
            )
            publication = publishing.enter_context(preparing)
            result = replace(result, published=publication.report)
        if dry_run:
            return replace(result, dry_run=True, finished=time.perf_counter())
        with progress.stage("Writing"):
            # The register goes first: if the build is killed after it, the next gives the same IRIs again.
            register.write(job.register)
            write_triples(result.triples, job.output)
            if origins is not None:
                write_triples(origins, job.origins)
            result.write_reports()
        pending.commit()
        if to:
            try:
                publication.apply()
            except KgstemError as error:
                raise KgstemError(f"{error}\nThe KB is in {job.output}, and the next build sends the rest.") from error
    return replace(result, finished=time.perf_counter())


def _make(job: JobFile, register: Register, allow_removal: bool) -> tuple[Build, Register, pl.DataFrame | None]:
    started = time.perf_counter()
    reading = read_sources(job, register)
    runs: list[Run] = []
    with ThreadPoolExecutor(1) as pool:
        numbering = pool.submit(NumberedGraph.of, reading.source.held)
        for step in reading.steps:
            runs.append(run_job(job_for(reading, step, runs)))
    with progress.stage("Giving IRIs"):
        assignment = Assignment.of(register, reading.today, reading.followed, _clusters(runs))
    with progress.stage("Fusing"):
        kb, origins = assemble(numbering.result(), reading, assignment.records)
    with progress.stage("Validating"):
        conformed = conform(kb, job.validator)
    with progress.stage("Comparing with the last build"):
        until = last_days_of(reading, runs)
        entities = _entities(reading, assignment.records.with_columns(until=until), conformed.kb)
        _check_withheld(conformed, len(entities), allow_removal)
        renewed, changes = assignment.renewed(entities, environment()["polars' hashing"])
        inventory = check_loss(
            register.inventory,
            str(inventory_of(reading, runs, until)),
            changes.filter(change="gone")["until"],
            held=register.entities.filter(status=LIVING).height,
            added=changes.filter(change="new").height,
            confirmed=allow_removal,
            what="entities",
        )
    renewed = replace(renewed, inventory=inventory, aliases=reading.aliases)
    members = assignment.records.select("mapping", record="id", entity="iri")
    result = Build(
        job,
        dict(zip(reading.records, runs, strict=True)),
        pl.concat([conformed.kb.graph.to_frame(), register_triples(renewed)]),
        members.join(entities.select(entity="iri"), "entity", "semi", maintain_order="left"),
        changes.drop("until"),
        _with_records(conformed.violations, members),
        conformed.validation,
        dict(+reading.skipped),
        started,
    )
    return result, renewed, origins


def _clusters(runs: list[Run]) -> pl.Series:
    """For today's records, in one numbering."""
    firsts = np.cumsum([0, *(len(run.job.entities) for run in runs)])
    return pl.Series(np.concatenate([run.resolution.cluster + first for run, first in zip(runs, firsts, strict=False)]))


def _entities(reading: Reading, records: pl.DataFrame, kb: Kb) -> pl.DataFrame:
    """Those that are in the KB, as the register keeps them."""
    graph, until = kb.graph, pl.col("until")
    own = graph.only(~graph.uses([term("owl:sameAs"), DERIVED_FROM]))
    records = records.with_columns(node=kb.nodes, name=reading.names()).filter(graph.sizes[kb.nodes] > 0)
    entities = records.group_by("node", maintain_order=True).agg(
        pl.col("iri", "mapping").first(),
        pl.col("name").first(ignore_nulls=True),
        until.max(),
        lasts=until.null_count() > 0,
    )
    digests = entity_digests(own, kb.is_part, entities["node"].to_numpy())
    return entities.select("iri", "mapping", "name", until=pl.when(~pl.col("lasts")).then(until), digest=digests)


def _check_withheld(conformed: Conformed, kept: int, confirmed: bool) -> None:
    withheld = conformed.violations.filter(pl.col("left out") == "entity")
    count = withheld["node"].n_unique()
    if count > max(1, TOLERATED * (count + kept)) and not confirmed:
        raise KgstemError(
            f"Nothing was changed. {count:,} of {count + kept:,} entities violate the shapes, which is over a fifth. "
            f"Most often: {withheld['problem'].mode().min()!s} Mend the sources or the job's `shapes`. "
            "To build the KB without those entities, add --allow-removal."
        )


def _with_records(violations: pl.DataFrame, members: pl.DataFrame) -> pl.DataFrame:
    """The steward mends the records, not the entity."""
    concerned = members.join(violations, left_on="entity", right_on="node", how="semi")
    records = concerned.group_by(node="entity").agg(records=pl.col("record").str.join(" "))
    return violations.join(records, "node", "left", maintain_order="left")
