"""Logins, and the rule that each goes to one host only."""

import base64
import netrc
import os
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from kgstem.errors import KgstemError
from kgstem.sparql.urls import checked_url, host_of, is_url

HOW_TO_LOG_IN = "Set KGSTEM_USER and KGSTEM_PASSWORD, or KGSTEM_TOKEN, or add the host to ~/.netrc."
_job_hosts: ContextVar[frozenset[str]] = ContextVar("job_hosts", default=frozenset())


@dataclass
class Login:
    user: str = ""
    password: str = field(default="", repr=False)
    token: str = field(default="", repr=False)
    challenges: dict[str, str] = field(default_factory=dict)
    """By URL. Without https, a password is sent only where the server has asked for one."""

    def authorization(self, request: urllib.request.Request) -> str | None:
        if self.token:
            return f"Bearer {self.token}"
        # A server that lets anyone read something never asks, and would show a stranger's view.
        if (challenge := self.challenges.get(request.full_url, "Basic" if request.type == "https" else None)) is None:
            return None
        if not challenge.lower().startswith("digest "):
            return f"Basic {self._basic()}"
        passwords = urllib.request.HTTPPasswordMgrWithDefaultRealm()
        passwords.add_password(None, request.full_url, self.user, self.password)
        terms = urllib.request.parse_keqv_list([term for term in urllib.request.parse_http_list(challenge[7:]) if term])
        return f"Digest {urllib.request.HTTPDigestAuthHandler(passwords).get_authorization(request, terms)}"

    def challenged(self, url: str, offers: list[str]) -> None:
        self.challenges[url] = next((offer for offer in offers if offer.lower().startswith("digest ")), "Basic")

    def hide(self, text: str) -> str:
        """Some servers repeat the request's headers in their error pages."""
        for secret in filter(None, (self.token, self.password and self._basic(), self.password)):
            text = text.replace(secret, "***")
        return text

    def _basic(self) -> str:
        return base64.b64encode(f"{self.user}:{self.password}".encode()).decode()


@contextmanager
def job(*places: object) -> Iterator[None]:
    """Declare all the sources and stores of a job before any is opened. Those that are not URLs are ignored."""
    hosts = _job_hosts.get() | {host_of(checked_url(str(place))) for place in places if is_url(place)}
    if len(hosts) > 1 and _from_environment() and not os.environ.get("KGSTEM_HOST"):
        raise KgstemError(
            f"This job reaches {' and '.join(sorted(hosts))}, and a login goes to one host only. "
            "Set KGSTEM_HOST to the host that it is for. Several logins can go in ~/.netrc."
        )
    token = _job_hosts.set(hosts)
    try:
        yield
    finally:
        _job_hosts.reset(token)


def login_for(url: str) -> Login | None:
    with job(url):
        login = _from_environment()
    return login if login and _is_named_host(url) else _from_netrc(url)


def _is_named_host(url: str) -> bool:
    """KGSTEM_HOST is a name, a name and port, or a URL."""
    if not (named := os.environ.get("KGSTEM_HOST", "").strip().lower()):
        return True
    if is_url(named):
        return checked_url(named).startswith(urlsplit(url).scheme + ":") and host_of(named) == host_of(url)
    parts = urlsplit(url)
    return named.rstrip("/") in (
        parts.hostname,
        host_of(url),
        f"{host_of(url)}:{443 if parts.scheme == 'https' else 80}",
    )


def _from_environment() -> Login | None:
    user, password, token = (os.environ.get(f"KGSTEM_{name}", "") for name in ("USER", "PASSWORD", "TOKEN"))
    if token := token.strip():
        if not (token.isascii() and token.isprintable()):
            raise KgstemError("KGSTEM_TOKEN holds characters that no token has. Copy it again.")
        return Login(token=token)
    if password and not user:
        raise KgstemError("KGSTEM_PASSWORD is set but KGSTEM_USER is not. Set both.")
    return Login(user, password) if user else None


def _from_netrc(url: str) -> Login | None:
    path = Path(os.environ.get("NETRC") or Path.home() / ".netrc")
    if not path.is_file():
        return None
    try:
        # `hosts`, because `authenticators` would give the `default` entry to every host.
        machines = {name.lower(): entry for name, entry in netrc.netrc(path).hosts.items()}
    except netrc.NetrcParseError as error:
        raise KgstemError(f"{path}, line {error.lineno}: expected `machine HOST login USER password SECRET`.") from None
    except OSError as error:
        raise KgstemError(f"Cannot read {path}: {error.strerror}") from error
    entry = machines.get(host_of(url)) or machines.get(urlsplit(url).hostname or "")
    return Login(entry[0], entry[2] or "") if entry else None
