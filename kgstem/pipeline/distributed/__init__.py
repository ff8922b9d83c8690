"""`--scheduler ADDRESS`: the same stages on a Dask cluster.

Each worker holds a part of the entities. For blocking and again for scoring, the parts are cut into parcels, and the
parcels for one share of the work are joined into ordinary `Entities`, to which the ordinary functions apply.
"""

from kgstem.pipeline.distributed.running import on_cluster

__all__ = ["on_cluster"]
