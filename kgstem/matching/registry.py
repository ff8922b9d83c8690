"""Matchers by name: ours, those that other packages install, and any that the running program has defined."""

from importlib import import_module
from importlib.metadata import entry_points
from typing import Any

from kgstem.errors import KgstemError
from kgstem.matching.matcher import Matcher
from kgstem.options import MatcherLike, MatchOptions

ENTRY_POINTS = "kgstem.matchers"
DEFAULT = "stack"
"""Stands for the matcher of the job's domain."""
_OURS = ("kgstem.matching.rules", "kgstem.matching.stem", "kgstem.matching.tuning")


def _defined() -> dict[str, type[Matcher]]:
    for module in _OURS:
        import_module(module)
    classes = Matcher.__subclasses__()
    for known in classes:
        classes += known.__subclasses__()
    return {known.name: known for known in classes if "name" in vars(known)}


def find_matcher(name: str) -> type[Matcher] | None:
    if defined := _defined().get(name):
        return defined
    return next((entry.load() for entry in entry_points(group=ENTRY_POINTS, name=name)), None)


def choose_matcher(choice: str | MatcherLike, options: MatchOptions) -> type[Matcher] | Matcher | None:
    """What `--matcher` names, checked against the other options. None leaves the choice to the domain."""
    chosen = choice if isinstance(choice, Matcher) else None if choice == DEFAULT else find_matcher(str(choice))
    if choice == "tuned" or (chosen is None and choice != DEFAULT):
        names = sorted({DEFAULT, *_defined(), *entry_points(group=ENTRY_POINTS).names} - {"tuned"})
        raise KgstemError(f"--matcher is one of {', '.join(names)}, not {choice}.")
    for option in options.keys() - set(chosen.own_options if chosen else ()):
        if takers := [name for name, known in _defined().items() if option in known.own_options]:
            raise KgstemError(f"--{option} is for another matcher. Add --matcher {' or --matcher '.join(takers)}.")
    if chosen:
        chosen.check(options)
    return chosen


def matcher_to_json(matcher: Matcher) -> dict[str, Any]:
    return {"matcher": matcher.name, "data": matcher.to_json()}


def matcher_from_json(saved: dict[str, Any]) -> Matcher:
    if (known := find_matcher(saved["matcher"])) is None:
        raise KgstemError(f"The model needs the matcher `{saved['matcher']}`. Install the package that provides it.")
    return known.from_json(saved["data"])
