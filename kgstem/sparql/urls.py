"""Endpoint URLs: checking them, printing them, and guessing where updates go."""

import ipaddress
import re
from pathlib import Path
from urllib.parse import quote, urlsplit

from kgstem.errors import KgstemError

UPDATE_PATHS = (
    (r"/query/?$", "/update"),  # Oxigraph, Fuseki
    (r"(/repositories/[^/]+)/?$", r"\1/statements"),  # GraphDB, RDF4J
    (r"$", ""),  # Blazegraph, QLever, an open Virtuoso
    (r"/sparql/?$", "/sparql-auth"),  # Virtuoso
    (r"/sparql/?$", "/update"),  # Fuseki
)


def is_url(source: object) -> bool:
    return isinstance(source, str) and re.match(r"\s*https?://", source, re.IGNORECASE) is not None


def refuse_address(name: str) -> None:
    """For a path that does not exist: it may be a URL that lacks its start."""
    if re.match(r"(\w+:/|[^/]*@|[\w.-]+:\d+(/|$))", name) and not Path(name).is_absolute():
        shown = safe_url("//" + name)[2:]
        raise KgstemError(f"{shown} is no store or file. An endpoint starts with http:// or https://.")


def safe_url(url: str) -> str:
    """Without the parts that may hold a secret: a login and a query string."""
    return re.split("[?#]", re.sub("//.*@", "//", url.strip(), count=1))[0]


def checked_url(url: str) -> str:
    """The URL as it is sent."""
    # A password may hold `/`, so a parser does not always find it.
    if re.match(r"[^/]*//([^/]*@|[^/:\[]*:(?!\d*(/|$)).*@)", url):
        raise KgstemError(
            f"The URL of {safe_url(url)} holds a login. Take it out, and set KGSTEM_USER and KGSTEM_PASSWORD instead."
        )
    try:
        parts = urlsplit(url.strip())
        if not is_url(url) or not parts.hostname or parts.port == 0 or " " in parts.netloc:
            raise ValueError
        host = parts.netloc.encode("idna").decode()
    except ValueError:
        raise KgstemError(f"{safe_url(url)} is not a URL such as http://localhost:7878/query.") from None
    return quote(parts._replace(netloc=host, fragment="").geturl(), safe="%/:=&?~+!$,;'@()*[]")


def host_of(url: str) -> str:
    """The host's name, with its port unless that is the scheme's own."""
    parts = urlsplit(url)
    return parts.netloc.lower().removesuffix(":443" if parts.scheme == "https" else ":80")


def is_local(url: str) -> bool:
    """By its spelling alone: a private address, or a name without a public domain."""
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_private
    except ValueError:
        return "." not in host or host.endswith((".localhost", ".local", ".internal"))


def update_urls(query_url: str) -> list[str]:
    """Where the stores' conventions would take updates. All are on the same host."""
    parts = urlsplit(query_url)
    paths = [
        re.sub(ending, update, parts.path, count=1) for ending, update in UPDATE_PATHS if re.search(ending, parts.path)
    ]
    return [parts._replace(path=path).geturl() for path in paths]
