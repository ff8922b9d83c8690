"""Model files of version 1, rewritten as data for today's matchers."""

from typing import Any

import numpy as np

from kgstem.matching.learners.trees import MISSING

CHANGED_EVIDENCE: dict[str, dict[str, str | None]] = {
    "category": dict.fromkeys(
        ["one_serves", *(f"{sort}_{end}" for sort in ("transit", "part", "complex", "food") for end in ("min", "max"))]
    ),
}
"""By field kind: evidence of version 1 under today's name, or None if it is gone or means something else now."""
_RIVALS = ("strength", "lead", "agrees", "elsewhere", "has_better", "others")
_CONTEXT = ["prior.decided", *(f"rival.{name}_{end}" for end in ("stronger", "weaker") for name in _RIVALS)]


def from_version_1(saved: dict[str, Any]) -> dict[str, Any]:
    return _matcher(saved["matcher"], saved["data"], saved["kinds"])


def _matcher(name: str, data: dict[str, Any], kinds: dict[str, str]) -> dict[str, Any]:
    if name == "stack":  # a copy of the built-in model, for which today's stands in
        return {"matcher": {"place": "place-stack", "event": "event"}[data["model"]], "data": {}}
    if name == "stem":
        return {"matcher": {"nb": "stem-nb", "linear": "stem-lin"}[data["base"]], "data": data}
    return {"matcher": name, "data": _tuned(data, kinds) if name == "tuned" else data}


def _tuned(data: dict[str, Any], kinds: dict[str, str]) -> dict[str, Any]:
    """Version 1 held its weights in the order of its features, then the trees, then the context."""
    names = [_renamed(feature, kinds) for feature in data["features"]]
    slopes = [[centre, weight] for centre, weight in zip(data["centre"], data["weights"], strict=True)]
    own = zip([*names, data["trees"] and "trees.log_odds"], slopes, strict=False)
    return {
        "prior": _matcher(data["prior"], data["prior_data"], kinds),
        "fields": [feature.removesuffix(".present") for feature in data["features"] if feature.endswith(".present")],
        "trees": data["trees"] and _trees(data["trees"], names, data["centre"]),
        "slopes": {name: slope for name, slope in own if name},
        "context_slopes": dict(zip(_CONTEXT, slopes[len(names) + 1 :], strict=True)),
        # The intercept made up for the calibration of a built-in model that has been replaced.
        "intercept": 0.0 if data["prior"] == "stack" else data["intercept"],
        **{key: data[key] for key in ("floor", "words")},
    }


def _renamed(feature: str, kinds: dict[str, str]) -> str | None:
    field, _, name = feature.rpartition(".")
    if field in ("", "across"):  # the rest of `across` was constant
        return {"prior": "prior.alone", "same_publisher": "pair.same_publisher"}.get(name)
    today = CHANGED_EVIDENCE.get(kinds.get(field, "identifier"), {}).get(name, name)
    return today and f"{field}.{today}"


def _trees(trees: dict[str, Any], names: list[str | None], centres: list[float]) -> dict[str, Any]:
    """A split on evidence that is gone sends every pair where a typical one went."""
    columns, cuts = np.array(trees["columns"]), np.array(trees["cuts"])
    kept = np.array([name is not None for name in names])
    fixed = np.where(np.array(centres)[columns] > cuts, 2 * MISSING, -2 * MISSING)
    moved = {"columns": (np.cumsum(kept) - 1).clip(0)[columns], "cuts": np.where(kept[columns], cuts, fixed)}
    return {"inputs": [name for name in names if name], "trees": trees | moved}
