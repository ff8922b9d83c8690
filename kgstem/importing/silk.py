"""Silk's link specification language."""

import re
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

from kgstem.errors import KgstemError
from kgstem.importing.draft import ImportedMapping, SideDraft, field_name, guess_kind
from kgstem.importing.patterns import read_query
from kgstem.mapping.names import expand, local_name
from kgstem.vocabulary import PREFIXES, SAME_AS

METRICS = {
    "equality": "exact",
    "relaxedEquality": "exact",
    "levenshtein": "levenshtein",
    "levenshteinDistance": "edits",
    "jaro": "jaro",
    "jaroWinkler": "jaro_winkler",
    "jaccard": "jaccard",
    "dice": "dice",
    "wgs84": "metres",
    "num": "difference",
    "date": "seconds",
    "dateTime": "seconds",
}
NEAREST_METRICS = {
    "qGrams": "qgram",
    "substring": "substring",
    "tokenwiseDistance": "token_set",
    "softjaccard": "jaccard",
}
TRANSFORMS = {
    "lowerCase": "lowercase",
    "upperCase": "lowercase",
    "trim": "trim",
    "numReduce": "numeric",
    "removeParentheses": "drop_brackets",
    "stripUriPrefix": "local_name",
}
NEAREST_TRANSFORMS = {"removeSpecialChars": "alphanumeric", "normalizeChars": "ascii", "removeBlanks": "code"}
_MEANS = ("average", "quadraticMean", "geometricMean")
_STEP = re.compile(r"\[[^\]]*\]|[/\\]?(?:<[^>]*>|[^\s/\\\[]+)")


def read(root: Element, draft: ImportedMapping, chosen: str | None) -> None:
    draft.prefixes |= {prefix.get("id", ""): prefix.get("namespace", "") for prefix in root.iter("Prefix")}
    interlink = _interlink(root, chosen, draft)
    draft.keys["matcher"] = "linear"
    draft.sides = [_side(root, interlink.find(tag), tag, draft) for tag in ("SourceDataset", "TargetDataset")]
    rule = next(
        (found for tag in ("LinkageRule", "LinkCondition") if (found := interlink.find(tag)) is not None), Element("")
    )
    target_variable = next(interlink.iter("TargetDataset")).get("var", "b")
    required_by_default = not _is_silk_2(root)
    for element, weight, above in (found for child in rule for found in _comparisons(child, 1.0, (), draft)):
        _add_field(element, weight, above, target_variable, required_by_default, draft)
    if required := [name for name, keys in draft.sides[0].fields.items() if keys.get("required")]:
        draft.drop(f"{', '.join(required)}: a pair that lacks the value is never linked. Delete `required` to skip it.")
    if draft.sides[0].fields:
        least = min(keys["weight"] for keys in draft.sides[0].fields.values()) or 1
        for keys in (keys for side in draft.sides for keys in side.fields.values()):
            keys["weight"] = round(keys["weight"] / least, 4)
    _read_outputs(root, interlink, rule, draft)


def _is_silk_2(root: Element) -> bool:
    """Silk 2 skips a missing value unless it is `required`. Today's Silk leaves the mean without a score.

    A file states no version, so its spelling has to tell.
    """
    return root.find(".//DataSource") is not None or root.find(".//*[@required]") is not None


def _interlink(root: Element, chosen: str | None, draft: ImportedMapping) -> Element:
    interlinks = {element.get("id", str(number)): element for number, element in enumerate(root.iter("Interlink"), 1)}
    if not interlinks:
        raise KgstemError(f"{draft.path} has no <Interlink>.")
    chosen = chosen or next(iter(interlinks))
    if chosen not in interlinks:
        raise KgstemError(f"{draft.path} has no interlink {chosen}. Give --interlink one of: {', '.join(interlinks)}.")
    if others := [name for name in interlinks if name != chosen]:
        draft.drop(f"Only the interlink {chosen} is converted. Use --interlink for {', '.join(others)}.")
    return interlinks[chosen]


def _parameters(element: Element) -> dict[str, str]:
    return {param.get("name", ""): param.get("value", "") for param in element.iterfind("Param")}


def _side(root: Element, dataset: Element | None, tag: str, draft: ImportedMapping) -> SideDraft:
    if dataset is None:
        raise KgstemError(f"{draft.path}: the <Interlink> has no <{tag}>.")
    sources = (element for name in ("DataSource", "Dataset") for element in root.iter(name))
    parameters = next((_parameters(found) for found in sources if found.get("id") == dataset.get("dataSource")), {})
    side = SideDraft(parameters.get("endpointURI") or parameters.get("file") or tag.removesuffix("Dataset").upper())
    if restriction := dataset.findtext("RestrictTo", "").strip():
        side.keys |= read_query(f"SELECT * WHERE {{ {restriction}\n}}", dataset.get("var", "a"), draft).keys
    if dataset.get("typeUri"):
        side.keys["class"] = [dataset.get("typeUri")]
    if parameters.get("graph"):
        side.keys["graphs"] = [parameters["graph"]]
    return side


def _comparisons(
    element: Element, share: float, above: tuple[str, ...], draft: ImportedMapping
) -> Iterator[tuple[Element, float, tuple[str, ...]]]:
    """Each comparison, its share of the whole score, and the aggregations that combine it with others."""
    if element.tag == "Compare":
        yield element, share, above
    elif element.tag == "Aggregate":
        kind = element.get("type", "average")
        children = [child for child in element if child.tag in ("Compare", "Aggregate")]
        combines = len(children) > 1 or kind not in (*_MEANS, "min", "max")
        if kind != "average" and combines:
            draft.drop(f"The aggregation {kind} becomes a weighted average: check the threshold.")
        weights = [draft.number(child.get("weight", "1"), "a weight") if kind in _MEANS else 1 for child in children]
        for child, weight in zip(children, weights, strict=True):
            yield from _comparisons(
                child, share * weight / (sum(weights) or 1), (*above, kind) if combines else above, draft
            )


def _add_field(
    element: Element,
    weight: float,
    above: tuple[str, ...],
    target_variable: str,
    required_by_default: bool,
    draft: ImportedMapping,
) -> None:
    metric, parameters = element.get("metric", ""), _parameters(element)
    inputs = [child for child in element if child.tag in ("Input", "TransformInput")]
    texts = [[leaf.get("path", "") for leaf in child.iter("Input")] for child in inputs]
    if len(inputs) != 2 or not all(texts):
        draft.drop(f"A comparison by {metric} is left out, because it does not compare two paths.")
        return
    if re.match(rf"\?{re.escape(target_variable)}\b", texts[0][0]):
        inputs, texts = inputs[::-1], texts[::-1]
    # The shorter path tends to end in the telling word, and the longer in a label or a note.
    steps = min(([step for step in _STEP.findall(paths[0]) if step[0] != "["] for paths in texts), key=len)
    last = local_name(steps[-1].strip("/\\<>")) if steps else "id"
    name = "geo" if metric == "wgs84" else re.sub(r"^[A-Z]\d+i?_(has_)?", "", last)
    name = field_name(name, draft.sides[0].fields)
    places = [_place([_path(text, name, draft) for text in paths], metric, name, draft) for paths in texts]
    if not all(places):
        draft.drop(f"A comparison by {metric} is left out, because it compares IRIs, which kgstem never does.")
        return
    functions = [step.get("function") for step in element.iter("TransformInput")]
    comparator = _comparator(metric, "tokenize" in functions, name, draft)
    unit = 86_400 if metric == "date" else 1000 if metric == "wgs84" and parameters.pop("unit", "km")[:1] == "k" else 1
    keys: dict[str, Any] = {"weight": weight}
    if comparator:
        tolerance = unit * draft.number(element.get("threshold", "0"), f"the threshold of {name}")
        keys = {"comparator": comparator, "weight": weight, "tolerance": tolerance}
        if set(above) <= {"min"} and comparator in ("metres", "seconds", "difference"):
            keys["max_distance"] = tolerance
    if parameters:
        draft.drop(f"{name}: the parameters {', '.join(parameters)} of {metric} are left out.")
    if above and set(above) <= {*_MEANS, "min"} and (required_by_default or element.get("required") == "true"):
        keys["required"] = True
    elif above and element.get("required") == "true":
        draft.drop(f"{name}: required is left out, so pairs that lack the value are scored on the other fields.")
    for side, place, child in zip(draft.sides, places, inputs, strict=True):
        cleaners = [] if "lat" in place else _cleaners(child, name, draft)
        side.fields[name] = (
            {"kind": guess_kind(name, comparator)} | place | ({"cleaners": cleaners} if cleaners else {}) | keys
        )


def _cleaners(given: Element, name: str, draft: ImportedMapping) -> list[str]:
    cleaners = []
    for step in reversed(list(given.iter("TransformInput"))):
        function, parameters = step.get("function", ""), _parameters(step)
        if function == "numReduce" and parameters.pop("keepPunctuation", "true") == "false":
            cleaners.append("digits")
        elif function in TRANSFORMS:
            cleaners.append(TRANSFORMS[function])
        elif function in NEAREST_TRANSFORMS:
            cleaners.append(NEAREST_TRANSFORMS[function])
            draft.drop(f"{name}: the transformation {function} is replaced by {cleaners[-1]}, which is the nearest.")
        elif function != "tokenize":
            draft.drop(f"{name}: the transformation {function} is left out.")
            continue
        if parameters:
            draft.drop(f"{name}: the parameters {', '.join(parameters)} of {function} are left out.")
    return list(dict.fromkeys(cleaners))


def _comparator(metric: str, tokenized: bool, name: str, draft: ImportedMapping) -> str | None:
    if tokenized and metric in ("equality", "levenshtein", "jaro", "jaroWinkler"):
        draft.drop(f"{name}: {metric} of the closest two tokens is replaced by token_set, which is the nearest.")
        return "token_set"
    if tokenized and metric not in ("jaccard", "dice", "softjaccard"):
        draft.drop(f"{name}: the transformation tokenize is left out.")
    if metric in NEAREST_METRICS:
        draft.drop(f"{name}: the metric {metric} is replaced by {NEAREST_METRICS[metric]}, which is the nearest.")
    elif metric not in METRICS:
        draft.drop(f"{name}: the metric {metric} and its threshold are replaced by the kind's defaults.")
    return (METRICS | NEAREST_METRICS).get(metric)


def _place(paths: list[str], metric: str, name: str, draft: ImportedMapping) -> dict[str, Any]:
    if not all(paths):
        return {}
    if metric == "wgs84" and len(paths) == 2:
        return {"lat": paths[0], "lon": paths[1]}
    if not any(":" in path for path in paths):
        return {"columns": paths}
    if len(paths) > 1:
        draft.drop(f"{name}: its inputs are compared one by one, not joined.")
    return {"path": "|".join(paths)}


def _path(text: str, name: str, draft: ImportedMapping) -> str:
    steps = []
    for step in _STEP.findall(re.sub(r"^\s*\?\w+", "", text)):
        if step.startswith("["):
            draft.drop(f"{name}: the path's filter {step} is left out.")
        else:
            steps.append(step.lstrip("/").replace("\\", "^"))
    return "/".join(steps)


def _read_outputs(root: Element, interlink: Element, rule: Element, draft: ImportedMapping) -> None:
    filters = [*interlink.iter("Filter")]
    outputs = [*interlink.iter("Output")] or root.findall("Outputs/Output")
    least = [output.get("minConfidence", "") for output in outputs if "maxConfidence" not in output.attrib]
    least += [element.get("threshold", "") for element in filters]
    confidence = max((draft.number(text, "minConfidence") for text in least if text), default=0.0)
    draft.keys["threshold"] = round((confidence + 1) / 2, 6)  # Silk scores from -1 to 1, and we from 0 to 1.
    for limit in (element.get("limit") for element in filters if element.get("limit")):
        if limit == "1":
            draft.options += ["--cardinality", "n:1"]
            draft.drop("<Filter limit=1> is an option of the command: --cardinality n:1.")
        else:
            draft.drop(
                f"<Filter limit={limit}> is left out: --cardinality allows one link for an entity, or any number."
            )
    link_type = interlink.findtext("LinkType", "").strip() or rule.get("linkType")
    if link_type and (predicate := expand(link_type, PREFIXES | draft.prefixes)) != SAME_AS:
        draft.options += ["--predicate", predicate]
        draft.drop(f"<LinkType> is an option of the command: --predicate {predicate}.")
    if outputs:
        draft.drop("<Output> is left out but for its minConfidence: use -o or --publish.")
    if root.find("Blocking") is not None:
        draft.drop("<Blocking> is left out: kgstem finds candidates with its own index.")
