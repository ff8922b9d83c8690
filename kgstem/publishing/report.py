"""What a publish did, or would do."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PublishReport:
    store: str
    graph: str
    name: str
    links: int
    """How many the set has afterwards."""
    added: int
    """Triples written to the graph."""
    removed: int
    """Triples deleted from the graph."""
    already_there: int
    """Links of the set that needed no writing."""
    kept_for_others: int
    """Links that left the set but stay in the graph, since they were there before or another set holds them."""
    dry_run: bool = False
    is_kb: bool = False
    """Then the counts are of triples."""

    def __str__(self) -> str:
        counts = [f"{self.added:,} added", f"{self.removed:,} removed", f"{self.already_there:,} already there"]
        if self.kept_for_others:
            counts.append(f"{self.kept_for_others:,} left in place for others")
        start, has = ("Dry run, nothing changed. ", "would have") if self.dry_run else ("", "has")
        kind, unit = ("KB", "triple") if self.is_kb else ("Link set", "link")
        place = f"{kind} '{self.name}' in <{self.graph}> at {self.store}"
        return f"{start}{place} {has} {self.links:,} {unit}{'s' * (self.links != 1)}: {', '.join(counts)}."
