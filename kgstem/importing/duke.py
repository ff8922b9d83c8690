"""Duke's XML configuration."""

from typing import Any
from xml.etree.ElementTree import Element

from kgstem.importing.draft import ImportedMapping, SideDraft, field_name, guess_kind
from kgstem.importing.patterns import read_query

COMPARATORS = {
    "ExactComparator": "exact",
    "Levenshtein": "levenshtein_shorter",
    "JaroWinkler": "jaro_winkler",
    "GeopositionComparator": "metres",
    "JaccardIndexComparator": "jaccard",
    "DiceCoefficientComparator": "dice",
}
NEAREST_COMPARATORS = {
    "QGramComparator": "qgram",
    "WeightedLevenshtein": "levenshtein",
    "JaroWinklerTokenized": "token_set",
    "PersonNameComparator": "token_sort",
    "LongestCommonSubstring": "substring",
    "NumericComparator": "difference",
}
CLEANERS = {
    "LowerCaseNormalizeCleaner": ["lowercase", "unaccented", "trim"],
    "TrimCleaner": ["trim"],
    "DigitsOnlyCleaner": ["digits"],
}
NEAREST_CLEANERS = {"PhoneNumberCleaner": "phone", "StripNontextCharacters": "trim"}


def read(root: Element, draft: ImportedMapping) -> None:
    draft.keys["matcher"] = "nb"
    if threshold := root.findtext("schema/threshold"):
        draft.keys["threshold"] = draft.number(threshold, "<threshold>")
    if root.find("schema/maybe-threshold") is not None:
        draft.drop("<maybe-threshold> is left out: `kgstem review` shows the doubtful pairs.")
    if root.find("database") is not None:
        draft.drop("<database> is left out: kgstem finds candidates with its own index.")
    objects = {element.get("name", ""): element for element in root.iterfind("object")}
    properties = {element.findtext("name", "").strip(): element for element in root.iterfind("schema/property")}
    identity = next((name for name, element in properties.items() if element.get("type") == "id"), "")
    groups = root.findall("group") or [root]
    sides = [_side(group, identity, objects, draft) for group in groups[:2]]
    draft.sides = [side for side, _ in sides]
    for label, element in properties.items():
        if element.get("type") in ("id", "ignore"):
            continue
        if not all(label in values for _, values in sides):
            draft.drop(f"{label} is left out: not every source has a path or column for it.")
            continue
        name = field_name(label, draft.sides[0].fields)
        comparison = _comparison(element, label, objects, any("lat" in values[label] for _, values in sides), draft)
        for side, values in sides:
            side.fields[name] = {"kind": comparison["kind"]} | values[label] | comparison


def _comparison(
    element: Element, label: str, objects: dict[str, Element], is_point: bool, draft: ImportedMapping
) -> dict[str, Any]:
    name, parameters = _resolve(element.findtext("comparator", "").strip(), objects)
    comparator = (COMPARATORS | NEAREST_COMPARATORS).get(name)
    keys: dict[str, Any] = {"kind": "geo" if is_point else guess_kind(label.lower(), comparator)}
    if comparator is None or (is_point and comparator != "metres"):
        draft.drop(f"{label}: the comparator {name or '(none)'} is replaced by the default of the kind {keys['kind']}.")
    else:
        keys["comparator"] = comparator
        if name in NEAREST_COMPARATORS:
            draft.drop(f"{label}: the comparator {name} is replaced by {comparator}, which is the nearest.")
    if comparator == "metres":
        keys["tolerance"] = draft.number(parameters.pop("max-distance", "100"), f"max-distance of {label}")
    if parameters:
        draft.drop(f"{label}: the comparator's parameters {', '.join(parameters)} are left out.")
    return keys | {key: draft.number(element.findtext(key) or "0.5", f"<{key}> of {label}") for key in ("low", "high")}


def _resolve(reference: str, objects: dict[str, Element]) -> tuple[str, dict[str, str]]:
    """The short class name and the parameters of a Java class or a named <object>."""
    if reference in objects:
        return objects[reference].get("class", "").rpartition(".")[2], _parameters(objects[reference])
    return reference.rpartition(".")[2], {}


def _parameters(element: Element) -> dict[str, str]:
    return {param.get("name", ""): param.get("value", "") for param in element.iterfind("param")}


def _side(
    group: Element, identity: str, objects: dict[str, Element], draft: ImportedMapping
) -> tuple[SideDraft, dict[str, dict[str, Any]]]:
    """The side, and for each of Duke's properties the keys that say where its values are."""
    sources = [element for element in group if element.find("column") is not None]
    if not sources:
        draft.drop("A data source with <column> elements is needed.")
        return SideDraft("SOURCE"), {}
    if len(sources) > 1:
        draft.drop("Only the first data source of each group is read. Put the others in one folder with it.")
    source, parameters = sources[0], _parameters(sources[0])
    side = SideDraft(parameters.get("endpoint") or parameters.get("input-file") or "SOURCE")
    columns = source.findall("column")
    id_column = next(
        (column for column in columns if column.get("property", column.get("name")) == identity), Element("column")
    )
    if source.tag in ("sparql", "ntriples"):
        places = _rdf_places(source, id_column.get("name"), side, draft)
    else:
        places = {column.get("name", ""): {"columns": [column.get("name")]} for column in columns}
        side.keys |= {
            key: id_column.get(name) for key, name in (("id", "name"), ("base", "prefix")) if id_column.get(name)
        }
        if "://" not in side.keys.get("base", "://"):
            draft.drop(f"The id prefix {side.keys.pop('base')} is left out, because it is not an IRI.")
        if source.tag != "csv" or parameters.get("header-line") == "false":
            draft.drop(f"Save the <{source.tag}> source as a CSV table whose header names the columns.")
    values: dict[str, dict[str, Any]] = {}
    for column in columns:
        label = column.get("property", column.get("name", ""))
        if column is id_column or column.get("name") not in places:
            continue
        keys = values.setdefault(label, {})
        for key, place in places[column.get("name", "")].items():
            keys[key] = keys[key] + (place if key == "columns" else f"|{place}") if key in keys else place
        if cleaners := _cleaners(column, label, objects, draft):
            keys["cleaners"] = cleaners
    return side, values


def _rdf_places(
    source: Element, id_column: str | None, side: SideDraft, draft: ImportedMapping
) -> dict[str, dict[str, Any]]:
    parameters = _parameters(source)
    names = [column.get("name", "") for column in source.iterfind("column")]
    by_triple = source.tag == "ntriples" or parameters.get("triple-mode", "true") == "true"
    if "accept-types" in parameters:
        side.keys["class"] = parameters["accept-types"].split()
    found = read_query(parameters["query"], None if by_triple else id_column, draft) if "query" in parameters else None
    side.keys |= found.keys if found else {}
    if by_triple or found is None:
        return {name: {"path": f"<{name}>"} for name in names if "://" in name}
    places: dict[str, dict[str, Any]] = {name: {"path": path} for name, path in found.paths.items()}
    for name, parts in found.combined.items():
        paths = [found.paths[part] for part in parts if part in found.paths]
        if len(paths) == 2 and "lat" in paths[0].lower() and "lon" in paths[1].lower():
            places[name] = {"lat": paths[0], "lon": paths[1]}
        elif paths:
            places[name] = {"path": "|".join(paths)}
            draft.drop(f"The expression for ?{name} is left out, and its inputs are compared as they are.")
    if required := sorted(found.required & set(names) - {id_column}):
        draft.drop(f"Entities that lack ?{', ?'.join(required)} are read too; the query skipped them.")
    return places


def _cleaners(column: Element, label: str, objects: dict[str, Element], draft: ImportedMapping) -> list[str]:
    cleaners: list[str] = []
    for reference in column.get("cleaner", "").split():
        name, parameters = _resolve(reference, objects)
        if name in CLEANERS:
            keeps_accents = parameters.get("strip-accents") == "false"
            cleaners += [step for step in CLEANERS[name] if not (keeps_accents and step == "unaccented")]
        elif name in NEAREST_CLEANERS:
            cleaners.append(NEAREST_CLEANERS[name])
            draft.drop(f"{label}: the cleaner {name} is replaced by {cleaners[-1]}, which is the nearest.")
        else:
            draft.drop(f"{label}: the cleaner {name} is left out.")
    for attribute in ("split-on", "prefix"):
        if attribute in column.attrib:
            draft.drop(f"{label}: the column's {attribute} is left out.")
    return cleaners
