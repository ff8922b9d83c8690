"""A store behind a SPARQL endpoint."""

import re
import threading
from functools import cached_property

import polars as pl

from kgstem.errors import KgstemError
from kgstem.sparql import results
from kgstem.sparql.credentials import job, login_for
from kgstem.sparql.store import LOCAL_CONNECTIONS, Store, TooMuch
from kgstem.sparql.urls import checked_url, is_local, safe_url, update_urls

CSV, TSV = "text/csv", "text/tab-separated-values"
JSON = "application/sparql-results+json"
UPDATE_TRIPLES = 1_000
OXIGRAPH_UPDATE_TRIPLES = 10_000
"""Its server gets slower with each update that it holds in memory, so it is sent few."""
NO_CHANGE = "DELETE DATA { GRAPH <urn:kgstem:probe> { <urn:kgstem:probe> <urn:kgstem:probe> <urn:kgstem:probe> } }"
WITHOUT_SAME_AS = "FROM <http://www.ontotext.com/disable-sameAs>"
"""Otherwise GraphDB gives each entity the values of all that it is owl:sameAs, by our own links too."""


class Endpoint(Store):
    remote = True

    def __init__(self, url: str, update_url: str | None = None) -> None:
        self.name = safe_url(url)
        self._url = checked_url(url)
        self._update_urls = [checked_url(update_url)] if update_url else update_urls(self._url)
        with job(url, update_url):
            self._login, self._update_login = login_for(self._url), login_for(self._update_urls[0])
        self._update_url: str | None = None
        self._bulk_format: str | None = CSV
        self.is_local = is_local(self._url)
        self._connections = threading.Semaphore(LOCAL_CONNECTIONS if self.is_local else 1)
        self.update_triples = UPDATE_TRIPLES

    def select(self, query: str, bulk: bool = False, divisible: bool = False) -> pl.DataFrame:
        if self._expands_same_as:
            query = query.replace("{", f"{WITHOUT_SAME_AS} {{", 1)
        return self._select(query, bulk, divisible)

    def _select(self, query: str, bulk: bool = False, divisible: bool = False) -> pl.DataFrame:
        from kgstem.sparql.transport import send

        table = self._bulk_format if bulk else None
        accept = f"{table}, {JSON};q=0.5" if table else JSON
        with self._connections:
            reply = send(self._url, self._escaped(query), accept, self._login, divisible=divisible)
        if reply.status == 206 or "X-SQL-State" in reply.headers:
            raise TooMuch(f"{self.name} ran out of time and sent a partial answer.")
        kind = reply.headers.get_content_type()
        if self._bulk_format and reply.headers.get("Server", "").startswith("Oxigraph"):
            self._bulk_format = TSV
        if kind != table and "json" not in kind:
            raise KgstemError(
                f"{self.name} answered with {kind}, not with SPARQL results. "
                "Check that this is the query URL, and whether it needs a login."
            )
        try:
            return {CSV: results.from_csv, TSV: results.from_tsv}.get(kind, results.from_json)(reply.body)
        except ValueError as error:
            if kind == table:
                self._bulk_format = None
            raise TooMuch(f"{self.name} sent results that are cut short or broken.") from error

    def update(self, request: str) -> None:
        self.check_writable()
        self._send_update(str(self._update_url), self._escaped(request))

    def check_writable(self) -> None:
        from kgstem.sparql.transport import Refused

        if self._update_url:
            return
        failures: list[KgstemError] = []
        for url in self._update_urls:
            try:
                self._send_update(url, NO_CHANGE)
            except (Refused, TooMuch) as failure:
                failures.append(failure)
            else:
                self._update_url = url
                return
        if logins := [failure for failure in failures if isinstance(failure, Refused) and failure.status in (401, 403)]:
            raise logins[0]
        raise KgstemError(
            f"Cannot update {self.name}: {failures[0]} Give the URL that takes updates with --update-url."
        )

    def _send_update(self, url: str, request: str) -> None:
        from kgstem.sparql.transport import send

        reply = send(url, request, f"{JSON}, */*;q=0.5", self._update_login, updating=True)
        if reply.headers.get("Server", "").startswith("Oxigraph"):
            self.update_triples = OXIGRAPH_UPDATE_TRIPLES

    def _escaped(self, text: str) -> str:
        return text.replace("%", "%25") if "%" in text and self._decodes_twice else text

    @cached_property
    def _decodes_twice(self) -> bool:
        """rdflib-endpoint percent-decodes a form's values once more than it should."""
        from kgstem.sparql.transport import send

        reply = send(self._url, 'SELECT ("twice%3F" AS ?decoded) { }', JSON, self._login)
        return b'"twice?"' in reply.body

    @cached_property
    def _expands_same_as(self) -> bool:
        """GraphDB shares its URLs with RDF4J, which takes the clause for an empty graph."""
        if not re.search("/repositories/[^/]", self._url):
            return False
        return not self._select(f"SELECT (1 AS ?found) {WITHOUT_SAME_AS} {{ ?s ?p ?o }} LIMIT 1").is_empty()
