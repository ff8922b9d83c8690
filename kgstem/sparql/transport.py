"""HTTP through SPARQLWrapper: logins, redirects, retries and limits. No other module sends to an endpoint."""

import gzip
import http.client
import os
import re
import time
import urllib.error
import urllib.request
import zlib
from dataclasses import dataclass
from email.message import Message
from email.utils import mktime_tz, parsedate_tz
from urllib.parse import urljoin, urlsplit

from SPARQLWrapper import POST, SPARQLWrapper

from kgstem import __version__, progress
from kgstem.errors import KgstemError
from kgstem.sparql.credentials import HOW_TO_LOG_IN, Login
from kgstem.sparql.store import TooMuch
from kgstem.sparql.urls import host_of, safe_url

HOW_TO_GIVE_CONTACT = "Set KGSTEM_CONTACT to your e-mail address or web page, which then goes in the User-Agent."
TIMEOUT_SECONDS = 180
MAX_REPLY_BYTES = 2**30
MAX_WAIT_SECONDS = 300
"""For one request, over all the times that a server asks us to come back later."""
ATTEMPTS = 6
FIRST_PAUSE_SECONDS = 0.05
_TIMED_OUT = re.compile(rb"(?i)timed[ -]?out|time-?out")


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Message
    body: bytes


class Refused(KgstemError):
    """The server would not do it, however small the request."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class _Client(SPARQLWrapper):
    """SPARQLWrapper without its guess at the operation, and without urllib's shared opener and redirects."""

    def __init__(self, url: str, updating: bool, login: Login | None) -> None:
        self.updating, self.login = updating, login
        super().__init__(url, agent=user_agent())
        self.setMethod(POST)
        self.setOnlyConneg(True)
        self.addCustomHttpHeader("Accept-Encoding", "gzip")

    def _parseQueryType(self, query: str) -> str:
        return "INSERT" if self.updating else "SELECT"

    def exchange(self) -> Reply:
        request = self._createRequest()
        if self.login and (authorization := self.login.authorization(request)):
            request.add_header("Authorization", authorization)
        opener = urllib.request.OpenerDirector()
        for handler in (urllib.request.ProxyHandler, urllib.request.HTTPHandler, urllib.request.HTTPSHandler):
            opener.add_handler(handler())
        with opener.open(request, timeout=TIMEOUT_SECONDS) as response:
            compressed = response.headers.get("Content-Encoding") == "gzip"
            body = (gzip.GzipFile(fileobj=response) if compressed else response).read(MAX_REPLY_BYTES + 1)
            if len(body) > MAX_REPLY_BYTES:
                raise TooMuch(f"{safe_url(self.endpoint)} sent a reply over the limit of {MAX_REPLY_BYTES >> 20} MiB.")
            if response.length:
                raise http.client.IncompleteRead(b"", response.length)
            return Reply(response.status, response.headers, body)


def user_agent() -> str:
    contact = os.environ.get("KGSTEM_CONTACT", "").strip()
    if not (contact.isascii() and contact.isprintable()):
        raise KgstemError("KGSTEM_CONTACT must be one line of ASCII, such as an e-mail address or a URL.")
    return f"kgstem/{__version__} ({contact or 'RDF link discovery'}) SPARQLWrapper"


def send(
    url: str, text: str, accept: str, login: Login | None, updating: bool = False, divisible: bool = False
) -> Reply:
    """A reply with a 2xx status. A `divisible` request is not repeated if it may have been too large."""
    waited, challenges = 0.0, 0
    for attempt in range(ATTEMPTS):
        client = _Client(url, updating, login)
        client.setQuery(text)
        client.addCustomHttpHeader("Accept", accept)
        pause = FIRST_PAUSE_SECONDS * 2**attempt
        try:
            reply = client.exchange()
        except (OSError, http.client.HTTPException, EOFError, zlib.error) as error:
            failure = _broken_connection(url, error, attempt)
            time.sleep(pause)
            continue
        except (ValueError, KeyError):
            raise KgstemError(f"{safe_url(url)} asks for a kind of Digest login that kgstem cannot give.") from None
        if 200 <= reply.status < 300:
            return reply
        failure = _failure(url, reply, login, updating)
        if reply.status == 401 and login and not login.token and challenges < 2:
            # Twice, since a Digest nonce may be stale. No more, since servers lock accounts.
            challenges += 1
            login.challenged(url, reply.headers.get_all("WWW-Authenticate", []))
        elif 300 <= reply.status < 400 and not updating and _stays(url, _location(url, reply)):
            url = _location(url, reply)
        elif reply.status in (429, 502, 503):
            # Fuseki reports a time-out as 503, and QLever as 429. Neither then says when to come back.
            if "Retry-After" not in reply.headers and (divisible or _TIMED_OUT.search(reply.body[:2000])):
                time.sleep(4 * pause)
                break
            pause = max(pause, _retry_after(reply))
            if (waited := waited + pause) > MAX_WAIT_SECONDS:
                raise KgstemError(f"{safe_url(url)} is busy and asks for a wait of {pause:.0f} s. Try again later.")
            if pause > 2:
                progress.note(f"{safe_url(url)} is busy: waiting {pause:.0f} s.")
            time.sleep(pause)
        else:
            break
    raise failure


def _broken_connection(url: str, error: Exception, attempt: int) -> KgstemError:
    """Raises if sending again would not help."""
    cause = error.reason if isinstance(error, urllib.error.URLError) else error
    if isinstance(error, TimeoutError):
        raise TooMuch(f"{safe_url(url)} did not answer within {TIMEOUT_SECONDS} s.") from error
    if cause is not error and not isinstance(cause, ConnectionResetError | BrokenPipeError):
        reason = getattr(cause, "strerror", None) or cause
        raise KgstemError(
            f"Cannot reach {safe_url(url)}: {reason}. Check the URL, and that the server is up."
        ) from error
    failure = TooMuch(f"{safe_url(url)} closed the connection before its reply was complete.")
    if attempt >= 2:
        raise failure from error
    return failure


def _failure(url: str, reply: Reply, login: Login | None, updating: bool) -> KgstemError:
    name, status = safe_url(url), reply.status
    if 300 <= status < 400:
        option = "--update-url" if updating else "the endpoint"
        return Refused(
            f"{name} redirects to {safe_url(_location(url, reply))}. If that is right, give it as {option}.", status
        )
    said = _excerpt(url, reply.body, login)
    if status == 403 and re.search(rb"(?i)user[ _-]?agent|robot policy", reply.body[:100_000]):
        return Refused(f"{name} wants to know who is asking (HTTP 403). {HOW_TO_GIVE_CONTACT}", status)
    if status == 403 and not login and not updating:
        causes = f"If it wants a contact, as Wikidata does: {HOW_TO_GIVE_CONTACT} If it wants a login: {HOW_TO_LOG_IN}"
        return Refused(f"{name} refused the query (HTTP 403). {causes}", status)
    if status in (401, 403) or "SR186" in said:
        advice = "Check the login and its rights." if login else HOW_TO_LOG_IN
        return Refused(f"{name} {'refused the login' if login else 'needs a login'} (HTTP {status}). {advice}", status)
    if status in (404, 405):
        return Refused(
            f"{name} is not a SPARQL endpoint (HTTP {status}). Check the URL, which often ends in /sparql or /query; "
            "give a file by its path.",
            status,
        )
    message = f"{name} answered HTTP {status}{': ' if said else '.'}{said}"
    return TooMuch(message) if status >= 500 or status in (400, 408, 413, 414, 429) else Refused(message, status)


def _excerpt(url: str, body: bytes, login: Login | None) -> str:
    text = body[:100_000].decode(errors="replace").partition("SPARQL query:")[0].replace(urlsplit(url).query, "")
    words = re.sub(r"<[!/a-zA-Z][^<>:]*>", " ", login.hide(text) if login else text).split()
    return "".join(filter(str.isprintable, " ".join(words)))[:300]


def _location(url: str, reply: Reply) -> str:
    return urljoin(url, reply.headers.get("Location", ""))


def _stays(url: str, target: str) -> bool:
    """On the same host, and not from https down to http."""
    return host_of(target) == host_of(url) and target.startswith(("https:", url.partition("//")[0]))


def _retry_after(reply: Reply) -> float:
    text = reply.headers.get("Retry-After", "").strip()
    if text.isdecimal():
        return float(text)
    date = parsedate_tz(text)
    return mktime_tz(date) - time.time() if date else 0.0
