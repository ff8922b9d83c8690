"""Talking to triple stores: endpoints, and the embedded store."""

from collections.abc import Sequence

from kgstem.files import FilePath
from kgstem.sparql.credentials import job
from kgstem.sparql.embedded import EmbeddedStore, is_store_folder
from kgstem.sparql.endpoint import Endpoint
from kgstem.sparql.store import Store
from kgstem.sparql.urls import is_url, safe_url

__all__ = ["Store", "is_store", "is_url", "job", "open_store", "safe_url"]


def is_store(source: object) -> bool:
    """Whether this is an endpoint's URL or an embedded store's folder."""
    return is_url(source) or is_store_folder(source)


def open_store(
    location: FilePath, update_url: str | None = None, create: bool = False, hidden: Sequence[str] = ()
) -> Store:
    """Nothing is sent or written yet. With `create`, the first update makes a store folder that is missing."""
    store = Endpoint(str(location), update_url) if is_url(location) else EmbeddedStore(location, update_url, create)
    store.hidden = hidden
    return store
