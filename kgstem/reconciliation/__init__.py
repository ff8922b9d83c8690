"""The Reconciliation Service API, version 0.2, over one source. It knows nothing of HTTP."""

from kgstem.reconciliation.messages import MAX_QUERIES, TooMany, read_extension, read_queries
from kgstem.reconciliation.service import Service

__all__ = ["MAX_QUERIES", "Service", "TooMany", "read_extension", "read_queries"]
