"""A job's mapping and options, settled and checked before any long work."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from kgstem import sources
from kgstem.domains import DOMAINS
from kgstem.errors import KgstemError
from kgstem.fields import CLEANERS, COMPARATORS, KINDS
from kgstem.links import LABELS, as_links, read_gold
from kgstem.mapping import Mapping, MappingLike, Side, load_mapping, parse_mapping
from kgstem.mapping.names import expand
from kgstem.matching import Matcher
from kgstem.matching.model_files import SavedModel
from kgstem.matching.registry import DEFAULT, choose_matcher
from kgstem.options import MatchOptions, value_of
from kgstem.resolve import Policy
from kgstem.sources.venues import has_venue
from kgstem.vocabulary import PREFIXES

CHOICES: dict[str, Collection[str]] = {
    "kind": KINDS,
    "cleaners": CLEANERS,
    "comparator": COMPARATORS,
    "domain": DOMAINS,
}


@dataclass(frozen=True)
class Settings:
    sources: list[Any]
    mapping: Mapping
    options: MatchOptions
    matcher: type[Matcher] | Matcher | None
    """None leaves the choice to the model or the domain."""
    model: SavedModel | None
    gold: pl.DataFrame
    policy: Policy
    predicate: str | None
    """None leaves the choice to the domain."""
    inputs: list[Any]
    """The sources as given, and the files that the options name."""
    place_links: pl.DataFrame | None = None

    @property
    def linking(self) -> bool:
        return len(self.sources) == 2

    @property
    def sides(self) -> list[Side]:
        return [self.mapping.source, self.mapping.target][: len(self.sources)]


def settle(given: list[Any], mapping: MappingLike | None, cardinality: str, options: MatchOptions) -> Settings:
    """The options have been checked one by one, by the verb."""
    options = options.copy()
    _check_model_stands_alone(options)
    inputs = [*sources.flattened(given), mapping, options.get("gold"), options.get("model"), options.get("place_links")]
    model = SavedModel.read(options["model"]) if "model" in options else None
    gold = read_gold(options["gold"]) if "gold" in options else LABELS.to_frame()
    given = sources.open_sides(given, options)
    prefixes = sources.declared_prefixes(given)
    predicate = expand(options["predicate"], PREFIXES | prefixes) if "predicate" in options else None

    if mapping is not None:
        chosen = load_mapping(mapping, CHOICES, prefixes)
    elif stored := (model and model.mapping) or sources.stored_mapping(given[0]):
        chosen = parse_mapping(stored, None, CHOICES, prefixes)
    else:
        from kgstem.inference import infer_mapping

        chosen = infer_mapping(given, options)

    if chosen.threshold is not None and options.get("matcher", chosen.matcher) == chosen.matcher and not model:
        options.setdefault("threshold", chosen.threshold)
    policy = Policy(value_of(options, "threshold"), cardinality, options.get("max_cluster"))
    matcher = None if model else choose_matcher(options.get("matcher") or chosen.matcher or DEFAULT, options)
    if model:
        model.check_fits(chosen.source.fields, options["model"])
        policy = replace(policy, threshold=options.get("threshold", model.threshold))
    elif matcher and matcher.fixed_threshold:
        policy = replace(policy, threshold=matcher.fixed_threshold)
    place_links = _place_links(given, chosen, options) if "place_links" in options else None
    return Settings(given, chosen, options, matcher, model, gold, policy, predicate, inputs, place_links)


def _place_links(given: list[Any], mapping: Mapping, options: MatchOptions) -> pl.DataFrame:
    if not has_venue(mapping.source):
        raise KgstemError("--place-links is for events. Use -m event, or a mapping with a field `venue` of kind name.")
    if any(map(sources.stored_mapping, given)):
        raise KgstemError("An extract does not say which place an event is at. With --place-links, give its source.")
    return as_links(options["place_links"]).frame


def _check_model_stands_alone(options: MatchOptions) -> None:
    if "model" in options and (
        clash := [key for key in ("matcher", "votes", "amplitude", "stacker") if key in options]
    ):
        raise KgstemError(f"A model brings its own matcher, so leave out --{clash[0]} or --model.")
