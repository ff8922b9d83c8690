"""Reconcile RDF knowledge graphs."""

from importlib import import_module
from typing import TYPE_CHECKING

from kgstem.errors import KgstemError

__version__ = "0.2.0"
__all__ = [
    "KgstemError",
    "LinkSet",
    "annotate",
    "build",
    "categories",
    "dedupe",
    "demo",
    "evaluate",
    "explain",
    "extract",
    "fuse",
    "import_config",
    "inspect",
    "link",
    "publish",
    "review",
    "serve",
    "topic",
    "train",
    "unpublish",
    "validate",
]

if TYPE_CHECKING:
    from kgstem.verbs.annotate import annotate
    from kgstem.verbs.build import build
    from kgstem.verbs.categories import categories
    from kgstem.verbs.dedupe import dedupe
    from kgstem.verbs.demo import demo
    from kgstem.verbs.evaluate import evaluate
    from kgstem.verbs.explain import explain
    from kgstem.verbs.extract import extract
    from kgstem.verbs.fuse import fuse
    from kgstem.verbs.import_config import import_config
    from kgstem.verbs.inspect import inspect
    from kgstem.verbs.link import link
    from kgstem.verbs.linkset import LinkSet
    from kgstem.verbs.publish import publish
    from kgstem.verbs.review import review
    from kgstem.verbs.serve import serve
    from kgstem.verbs.topic import topic
    from kgstem.verbs.train import train
    from kgstem.verbs.unpublish import unpublish
    from kgstem.verbs.validate import validate
else:

    def __getattr__(name: str) -> object:
        # Loaded on first use, so that `kgstem --help` starts fast.
        if name not in __all__:
            raise AttributeError(f"module 'kgstem' has no attribute {name!r}")
        return getattr(import_module(f"kgstem.verbs.{name.lower()}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
