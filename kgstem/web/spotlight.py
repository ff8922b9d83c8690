"""DBpedia Spotlight's `/rest/annotate`, answered by a topic model."""

import re
from collections.abc import Mapping
from typing import Any
from xml.etree import ElementTree

import numpy as np
import polars as pl
from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse

from kgstem.annotation.documents import Document
from kgstem.annotation.linking import link_documents
from kgstem.annotation.model import TopicModel
from kgstem.errors import KgstemError
from kgstem.vocabulary import PREFIXES
from kgstem.web.guard import MAX_REQUEST_BYTES
from kgstem.web.server import is_from_a_browser, render

_TYPE_NAMES = {
    PREFIXES["dbo"]: "DBpedia:",
    PREFIXES["schema"]: "Schema:",
    "https://schema.org/": "Schema:",
    PREFIXES["wd"]: "Wikidata:",
    PREFIXES["dul"]: "DUL:",
    "http://www.ontologydesignpatterns.org/ont/dul/DUL.owl#": "DUL:",
}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def router(model: TopicModel) -> APIRouter:
    routes = APIRouter()
    # Builds the lookup structures now, rather than during the first request.
    link_documents(model, [Document("", " ".join(model.entities["label"].head(20)))], 0)

    @routes.get("/")
    def home(request: Request) -> Response:
        address = f"{request.base_url}rest/annotate"
        return render("serve.html", address=address, name="A topic model", service=None, count=len(model.entities))

    @routes.api_route("/rest/annotate", methods=["GET", "POST"])
    @routes.api_route("/rest/annotate/", methods=["GET", "POST"])
    async def annotate(request: Request) -> Response:
        async with request.form(max_files=0, max_part_size=MAX_REQUEST_BYTES) as form:
            given = {**request.query_params, **{name: str(value) for name, value in form.items()}}
        if not given and is_from_a_browser(request):
            return home(request)
        summary, resources = await run_in_threadpool(_annotate, model, given)
        accepted = request.headers.get("accept", "")
        if re.search(r"\b(text|application)/xml", accepted) and "application/json" not in accepted:
            return Response(_as_xml(summary, resources), media_type="text/xml")
        return JSONResponse({**_marked(summary), "Resources": [_marked(resource) for resource in resources]})

    return routes


def _annotate(model: TopicModel, given: Mapping[str, str]) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    if "text" not in given:
        raise KgstemError("Give the parameter text, in the query or a form. A url is never fetched.")
    if given.get("sparql"):
        raise KgstemError("The parameter sparql is not supported. Filter by types, or build a topical model.")
    confidence, support = _number(given, "confidence", model.threshold), _number(given, "support", 0)
    policy, types = given.get("policy") or "whitelist", given.get("types", "")
    if policy not in ("whitelist", "blacklist"):
        raise KgstemError("The parameter policy must be whitelist or blacklist.")

    found = link_documents(model, [Document("", given["text"])], confidence)
    found = found.join(
        model.entities.select("entity", "types", "support"), on="entity", maintain_order="left"
    ).with_columns(
        pl.col("types").list.eval(pl.element().str.replace_many(_TYPE_NAMES)),
    )
    if wanted := [name.strip() for name in types.split(",") if name.strip()]:
        names = pl.Series(wanted).str.replace_many(_TYPE_NAMES).str.to_lowercase().implode()
        has_type = pl.col("types").list.eval(pl.element().str.to_lowercase().is_in(names)).list.any()
        found = found.filter(has_type == (policy == "whitelist"))
    found = found.filter(pl.col("support") >= support)
    resources = found.select(
        URI="iri",
        support="support",
        types=pl.col("types").list.join(","),
        surfaceForm="exact",
        offset=_utf16_offsets(given["text"], found["start"].to_numpy()),
        similarityScore="confidence",
        percentageOfSecondRank="runner_up",
    )
    summary = {"text": given["text"], "confidence": confidence, "support": f"{support:g}"}
    return summary | {"types": types, "sparql": "", "policy": policy}, resources.to_dicts()


def _utf16_offsets(text: str, offsets: np.ndarray) -> np.ndarray:
    """Spotlight is a Java program, where a character beyond the basic plane counts twice."""
    wide = [found.start() for found in re.finditer("[\U00010000-\U0010ffff]", text)]
    return offsets + np.searchsorted(wide, offsets)


def _number(given: Mapping[str, str], name: str, default: float) -> float:
    try:
        return float(given.get(name) or default)
    except ValueError as error:
        raise KgstemError(f"The parameter {name} must be a number.") from error


def _marked(attributes: dict[str, Any]) -> dict[str, str]:
    """Spotlight's JSON mirrors its XML: every value is a string, and an attribute's name starts with @."""
    return {f"@{name}": str(value) for name, value in attributes.items()}


def _as_xml(summary: dict[str, Any], resources: list[dict[str, Any]]) -> bytes:
    def attributes(values: dict[str, Any]) -> dict[str, str]:
        return {name: _NOT_XML.sub(" ", str(value)) for name, value in values.items()}

    root = ElementTree.Element("Annotation", attributes(summary))
    parent = ElementTree.SubElement(root, "Resources")
    parent.extend(ElementTree.Element("Resource", attributes(resource)) for resource in resources)
    return ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
