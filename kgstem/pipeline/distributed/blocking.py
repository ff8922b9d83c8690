"""Blocking in shares: each gets whole blocks and whole tiles, with the entities that are in them."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from kgstem.blocking import Candidates, Index, index_keys
from kgstem.blocking.index import ALL_PAIRS_UP_TO
from kgstem.blocking.thresholds import too_far
from kgstem.fields.statistics import Statistics
from kgstem.matching.matcher import Matcher
from kgstem.pipeline.distributed.connection import DaskCluster, Future
from kgstem.pipeline.distributed.parts import Part
from kgstem.pipeline.distributed.tiles import TileIndex, first_grid, shares_of


def find_candidates(
    cluster: DaskCluster, parts: list[Future], size: int, shares: int, matcher: Future, statistics: Future
) -> list[Future]:
    """Candidates whose union is what one process finds among the `size` entities."""
    if size <= ALL_PAIRS_UP_TO:
        return [cluster.submit(_all_at_once, parts, matcher, statistics)]
    cut = [cluster.submit(_cut, part, statistics, shares) for part in parts]
    measured = [cluster.submit(_measured, part, matcher) for part in parts]
    return [
        cluster.submit(_by_thresholds, measured, matcher, statistics),
        *(
            cluster.submit(_block, parcels, matcher, statistics, share, shares)
            for share, parcels in enumerate(cluster.exchange(cut, shares))
        ),
    ]


@dataclass(frozen=True)
class _Parcel:
    part: Part
    keys: pl.DataFrame

    def __sizeof__(self) -> int:
        return self.part.__sizeof__() + int(self.keys.estimated_size())


def _examples(part: Part) -> np.ndarray:
    """An entity for each field. The index splits blocks by the fields that have any value, so each share needs one."""
    firsts = [column.lines["row"].head(1).to_numpy() for column in part.entities.columns.values()]
    return part.rows[np.concatenate(firsts)]


def _cut(part: Part, statistics: Statistics, shares: int) -> list[_Parcel]:
    keys = index_keys(part.entities, statistics)
    keys = keys.with_columns(row=part.rows[keys["row"].to_numpy()], share=pl.col("key") % shares)
    wanted = [keys.select("row", "share")]
    grid = first_grid(Index(part.entities, statistics))
    if grid is not None:
        rows = part.rows[grid.dimension.rows]
        wanted += [pl.DataFrame({"row": rows, "share": corner}) for corner in shares_of(grid.dimension, shares).T]
    members, examples, parcels = pl.concat(wanted), _examples(part), []
    for share in range(shares):
        rows = np.append(members.filter(share=share)["row"].to_numpy(), examples)
        parcels.append(_Parcel(part.only(rows), keys.filter(share=share).drop("share")))
    return parcels


def _block(parcels: list[_Parcel], matcher: Matcher, statistics: Statistics, share: int, shares: int) -> Candidates:
    part, keys = Part.join([parcel.part for parcel in parcels]), pl.concat(parcel.keys for parcel in parcels)
    index = matcher.index(part.entities, statistics)
    by_keys = index.by_keys(keys.with_columns(row=part.own(keys["row"].to_numpy())))
    close = TileIndex(part.entities, statistics, prune=index.prune, share=share, shares=shares).by_closeness()
    return _within_limits(part, Candidates.union([by_keys, close]))


def _measured(part: Part, matcher: Matcher) -> Part:
    """Only the fields for which the mapping sets a distance, and the entities that have them."""
    entities, reach = part.entities, matcher.index(part.entities, {}).reach
    for name, column in part.entities.columns.items():
        if column.kind.field.max_distance is None and name not in reach:
            entities = entities.without(name)
    rows = np.concatenate([column.lines["row"].to_numpy() for column in entities.columns.values()])
    return replace(part, entities=entities).only(part.rows[rows])


def _by_thresholds(parts: list[Part], matcher: Matcher, statistics: Statistics) -> Candidates:
    part = Part.join(parts)
    return _within_limits(part, matcher.index(part.entities, statistics).by_thresholds())


def _all_at_once(parts: list[Part], matcher: Matcher, statistics: Statistics) -> Candidates:
    return matcher.candidates(Part.join(parts).entities, statistics)


def _within_limits(part: Part, found: Candidates) -> Candidates:
    return part.in_whole(replace(found, pairs=found.pairs[~too_far(part.entities, found.pairs)]))
