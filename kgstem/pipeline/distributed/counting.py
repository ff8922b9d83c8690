"""Statistics from the parts. Most terms occur once, and these never leave the workers."""

from kgstem.fields.statistics import Statistics, Tallies, TermCounts, merge_statistics
from kgstem.pipeline.distributed.connection import DaskCluster, Future
from kgstem.pipeline.distributed.parts import Part


def count(cluster: DaskCluster, parts: list[Future]) -> Future:
    shares = len(parts)
    cut = [cluster.submit(_count, part, shares) for part in parts]
    merged = [cluster.submit(merge_statistics, parcels) for parcels in cluster.exchange(cut, shares)]
    return cluster.submit(merge_statistics, merged)


def _count(part: Part, shares: int) -> list[Statistics]:
    def share_of(tallies: Tallies, share: int) -> Tallies:
        counts = {}
        for name, own in tallies.counts.items():
            chosen = own.terms % shares == share
            counts[name] = TermCounts(own.terms[chosen], own.counts[chosen])
        return Tallies(0 if share else tallies.values, counts)

    counted = part.entities.count_terms()
    return [{field: share_of(tallies, share) for field, tallies in counted.items()} for share in range(shares)]
