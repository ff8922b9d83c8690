"""`--scheduler ADDRESS`: the same stages on a Dask cluster.

One worker reads the job, and every worker gets a copy of its entities. Each then applies the ordinary functions to a
share of the blocks, and to a share of the pairs.
"""

from kgstem.pipeline.distributed.running import on_cluster

__all__ = ["on_cluster"]
