"""Gives each cluster an IRI that lasts, and says what became of the earlier ones.

An IRI goes to the cluster with most of its records. One that no cluster takes is merged if it still has a record, and
else gone. Both wait for their records: no other thing ever gets the IRI.
"""

from dataclasses import dataclass, replace
from hashlib import blake2b

import polars as pl

from kgstem.building.following import Sighting, with_records
from kgstem.building.register import ENTITIES, GONE, LIVING, MERGED, Register
from kgstem.pipeline.state.numbering import one_to_one

CHANGES = ("new", "merged", "split", "changed", "gone")


@dataclass(frozen=True)
class Assignment:
    register: Register
    today: Sighting
    records: pl.DataFrame
    """Today's, with `cluster` and its `iri`, and what the register had: `before`, `entity`, `former`, `present`."""
    claims: pl.DataFrame
    """Each `cluster` with each earlier `iri` of its records, the strongest first."""
    iris: pl.DataFrame
    """Each `cluster` with its `iri`."""

    @classmethod
    def of(cls, register: Register, today: Sighting, followed: pl.DataFrame, cluster: pl.Series) -> "Assignment":
        earlier = register.records.select(pl.col("entity", "former", "present").gather(followed["before"]))
        records = pl.concat([today.records.with_columns(cluster=cluster), followed, earlier], how="horizontal")
        claims = _claims(records, register.entities)
        heirs = one_to_one(claims)
        fresh = (
            records.select("cluster", "id").filter(pl.col("cluster").is_first_distinct()).join(heirs, "cluster", "anti")
        )
        iris = pl.concat([heirs, fresh.select("cluster", iri=_minted(fresh["id"], register))])
        return cls(register, today, records.join(iris, "cluster", maintain_order="left"), claims, iris)

    def renewed(self, published: pl.DataFrame, hashing: str) -> tuple[Register, pl.DataFrame]:
        """The next register, and the changes. `published` has `iri`, `mapping`, `name`, `digest` and `until`."""
        old = self.register
        entities = self._entities(published)
        changes = self._changes(entities, compare=hashing == old.hashing)
        has_moved = not (self.records["id"] == old.records["id"].gather(self.records["before"])).all(ignore_nulls=False)
        differs = len(changes) > 0 or has_moved or old.records["present"].sum() != len(self.records)
        return replace(
            self._with_records(entities), edition=old.edition + differs, hashing=hashing, entities=entities
        ), changes

    def _entities(self, published: pl.DataFrame) -> pl.DataFrame:
        old = self.register.entities
        living = published.join(old.select("iri", "born"), "iri", "left", maintain_order="left").with_columns(
            pl.col("born").fill_null(self.register.edition), status=pl.lit(LIVING)
        )
        losers = self.claims.join(self.iris, "iri", "anti", maintain_order="left").unique("iri", keep="first")
        survivors = losers.join(self.iris.rename({"iri": "survivor"}), "cluster")
        pointer = pl.col("replaced_by").replace(survivors["iri"], survivors["survivor"])
        is_withheld = pl.col("iri").is_in(self.iris["iri"].implode())
        retired = (
            old.join(published, "iri", "anti", maintain_order="left")
            .join(survivors.select("iri", "survivor"), "iri", "left", maintain_order="left")
            .with_columns(replaced_by=pl.when(~is_withheld).then(pl.coalesce("survivor", pointer)))
            .with_columns(status=pl.when(pl.col("replaced_by").is_null()).then(pl.lit(GONE)).otherwise(pl.lit(MERGED)))
        )
        return pl.concat([living, retired], how="diagonal").select(ENTITIES.names())

    def _with_records(self, entities: pl.DataFrame) -> Register:
        old, merged = self.register, entities.filter(status=MERGED)["iri"].implode()
        seen = self.records.with_columns(
            entity=pl.when(pl.col("iri").is_in(entities["iri"].implode())).then("iri"),
            former=pl.coalesce(pl.when(pl.col(name).is_in(merged)).then(name) for name in ("former", "entity")),
            present=True,
        )
        return with_records(
            replace(old, records=old.records.with_columns(present=False)), seen, seen["before"], self.today.values
        )

    def _changes(self, entities: pl.DataFrame, compare: bool) -> pl.DataFrame:
        """`change`, `entity`, `mapping`, `name`, and the `other` entity that it was merged into or split from."""
        earlier = self.register.entities.select("iri", was="status", old_digest="digest")
        left = self.records.filter("present", pl.col("entity") != pl.col("iri"))
        left = left.join(entities.filter(status=LIVING).select(entity="iri"), "entity", "semi")
        parents = left.group_by("iri").agg(parent=pl.col("entity").min())
        both = entities.join(earlier, "iri", "left", maintain_order="left").join(
            parents, "iri", "left", maintain_order="left"
        )
        now, was = pl.col("status"), pl.col("was").fill_null(GONE)
        appears = (now == LIVING) & (was != LIVING)
        tests = {
            "split": appears & (pl.col("parent").is_not_null() | (was == MERGED)),
            "new": appears,
            "merged": (now == MERGED) & (was != MERGED),
            "gone": (now == GONE) & (was != GONE),
            "changed": (now == LIVING) & (pl.col("digest") != pl.col("old_digest")) & compare,
        }
        change = pl.coalesce(pl.when(test).then(pl.lit(name)) for name, test in tests.items()).cast(pl.Enum(CHANGES))
        other = pl.when(appears).then("parent").otherwise("replaced_by")
        changes = both.select(change=change, entity="iri", mapping="mapping", name="name", other=other, until="until")
        return changes.drop_nulls("change").sort("change", maintain_order=True)


def _claims(records: pl.DataFrame, entities: pl.DataFrame) -> pl.DataFrame:
    """Records that came by a merge count less, so that undoing it gives each part the IRI that it had."""
    current = records.select(
        "cluster",
        iri="entity",
        native=pl.col("present") & pl.col("former").is_null(),
        current="present",
        unchanged="unchanged",
    )
    former = records.select("cluster", iri="former", native=False, current=False, unchanged="unchanged")
    votes = pl.concat([current, former]).drop_nulls("iri").group_by("cluster", "iri").agg(pl.all().sum(), ever=pl.len())
    votes = votes.join(entities.select("iri", seniority=-pl.col("born")), "iri")
    merits = ["native", "current", "ever", "seniority", "unchanged"]
    uncontested = pl.col("cluster").is_unique() & pl.col("iri").is_unique()
    contested = votes.filter(~uncontested).sort(
        *merits, "iri", "cluster", descending=[True] * len(merits) + [False] * 2
    )
    return pl.concat([contested, votes.filter(uncontested)]).select("cluster", "iri")


def _minted(ids: pl.Series, register: Register) -> pl.Series:
    """From the first record's id, so that the same sources give the same IRIs anywhere, and others never do."""
    taken = set(register.entities["iri"]) if len(ids) else set()
    iris = []
    for seed in ids.cast(pl.Binary).to_list():
        while (iri := register.base + blake2b(seed, digest_size=6).hexdigest()) in taken:
            seed += b"+"
        taken.add(iri)
        iris.append(iri)
    return pl.Series(iris, dtype=pl.String)
