"""Coordinates for addresses that have none, from a Nominatim service that the user names."""

import hashlib
import logging
import os
import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import polars as pl

from kgstem import __version__, progress
from kgstem.errors import KgstemError
from kgstem.mapping import Side
from kgstem.parsing.coordinates import parse_points
from kgstem.sources.records import GEO_VALUES, Records
from kgstem.sparql import is_url, safe_url

SECONDS_BETWEEN_REQUESTS = 1.0
"""What the public Nominatim service allows."""
CACHE_VERSION = 1
_LOCAL_HOSTS = ("localhost", "127.0.0.1", "::1")


def geocode(records: Records, side: Side, url: str) -> Records:
    """Only an entity's address, postcode, town and country are sent, each distinct address once."""
    geo, address = (next((f.name for f in side.fields.values() if f.kind == k), None) for k in ("geo", "address"))
    if not geo or not address:
        raise KgstemError("--geocoder needs a mapping with a field of kind geo and one of kind address.")
    if not is_url(url) or urlsplit(url).username or urlsplit(url).query:
        raise KgstemError("--geocoder takes the plain URL of a Nominatim service, such as http://localhost:8080.")
    located = records.values[geo]["row"].filter(parse_points(records.values[geo])["lat"].is_not_null())
    queries = _longest(records.values[address].filter(~pl.col("row").is_in(located.implode())))
    towns = [name for name in ("town", "country") if name in side.fields]
    for name in [*[field.name for field in side.fields.values() if "postcode" in field.cleaners][:1], *towns]:
        queries = queries.join(_longest(records.values[name]), on="row", how="left", suffix="_more")
        queries = queries.select("row", value=pl.concat_str("value", "value_more", separator=", ", ignore_nulls=True))
    try:
        found = _look_up(queries["value"].unique().sort().to_list(), url)
    except (sqlite3.Error, OSError) as error:
        raise KgstemError(f"Cannot use the geocoding cache {_cache_path(url)}: {error}") from error
    points = queries.join(found, on="value").drop_nulls().with_columns(value=None).select(GEO_VALUES.names())
    progress.note(
        f"Geocoded {len(points):,} of {len(queries):,} entities that have an address and no coordinates. "
        "Nominatim's data is © OpenStreetMap contributors, under the ODbL: credit them in what you publish."
    )
    return replace(records, values=records.values | {geo: pl.concat([records.values[geo], points.cast(GEO_VALUES)])})


def _longest(values: pl.DataFrame) -> pl.DataFrame:
    value = pl.col("value")
    return values.group_by("row").agg(value.sort_by(value.str.len_bytes(), value).last())


def _cache_path(url: str) -> Path:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "kgstem")
    return folder / f"geocoding-{CACHE_VERSION}-{hashlib.sha256(url.encode()).hexdigest()[:16]}.sqlite"


def _look_up(addresses: list[str], url: str) -> pl.DataFrame:
    path = _cache_path(url)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as cache:
        cache.execute("CREATE TABLE IF NOT EXISTS points (address TEXT PRIMARY KEY, lat TEXT, lon TEXT)")
        known = {row[0]: row for row in cache.execute("SELECT * FROM points")}
        new = [address for address in addresses if address not in known]
        ask = _service(url)
        with progress.stage("Geocoding") as advance:
            for done, address in enumerate(new, 1):
                place = ask(address)
                known[address] = (address, *((str(place.latitude), str(place.longitude)) if place else (None, None)))
                cache.execute("INSERT OR REPLACE INTO points VALUES (?, ?, ?)", known[address])
                advance(done / len(new))
    rows = [known[address] for address in addresses]
    return pl.DataFrame(rows, dict.fromkeys(("value", "lat", "lon"), pl.String), orient="row")


def _service(url: str) -> Callable[[str], Any]:
    from geopy.exc import GeopyError
    from geopy.extra.rate_limiter import RateLimiter
    from geopy.geocoders import Nominatim

    logging.getLogger("geopy").setLevel(logging.ERROR)  # It would print a traceback at each retry.
    parts = urlsplit(url)
    domain = parts.netloc + parts.path.rstrip("/").removesuffix("/search")
    service = Nominatim(user_agent=f"kgstem/{__version__}", scheme=parts.scheme, domain=domain, timeout=30)
    delay = 0.0 if parts.hostname in _LOCAL_HOSTS else SECONDS_BETWEEN_REQUESTS
    limited = RateLimiter(
        service.geocode, min_delay_seconds=delay, error_wait_seconds=5 * delay, swallow_exceptions=False
    )

    def ask(address: str) -> Any:
        try:
            return limited(address)
        except (GeopyError, ValueError, TypeError, AttributeError) as error:  # The last three: JSON of another shape.
            problem = str(error).partition("\n")[0][:200]
            raise KgstemError(
                f"The geocoder {safe_url(url)} failed: {problem}. Its answers are cached, so a rerun goes on from here."
            ) from error

    return ask
