"""The keys that a mapping may have, and the type of each."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from kgstem.mapping.document import Location, YamlDocument
from kgstem.mapping.names import suggest

Texts = Annotated[list[str], BeforeValidator(lambda value: value if isinstance(value, list) else [value])]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class _Field(_Strict):
    kind: str | None = None
    path: Texts = []
    lat: Texts = []
    lon: Texts = []
    columns: Texts = []
    lat_column: str | None = None
    lon_column: str | None = None
    depth: int = Field(4, ge=1, le=8)
    apart: Texts = []
    cleaners: Texts = []
    comparator: str | None = None
    low: Annotated[float, Field(ge=0, le=1)] | None = None
    high: Annotated[float, Field(ge=0, le=1)] | None = None
    weight: float | None = Field(None, ge=0)
    tolerance: float | None = Field(None, ge=0)
    required: bool = False
    max_distance: float | None = Field(None, ge=0)


class _Side(_Strict):
    classes: Texts = Field([], alias="class")
    type_path: Texts = []
    where: dict[str, Texts] = {}
    bbox: Texts = []
    graphs: Texts = []
    publisher: Texts = []
    id: str | None = None
    base: str | None = None
    fields: dict[str, _Field] = {}


class _Mapping(_Side):
    version: int = Field(1, ge=1)
    extends: str | None = None
    prefixes: dict[str, str] = {}
    target: _Side | None = None
    domain: str | None = None
    matcher: str | None = None
    threshold: float | None = Field(None, ge=0, le=1)


_EXPECTED = {
    "dict_type": "Expected keys with values, as in {key: value}.",
    "model_type": "Expected keys with values, as in {key: value}.",
    "string_type": "Expected text. Quote it if it has a colon and a space, or a bracket.",
    "float_parsing": "Expected a number, such as 0.5.",
    "int_parsing": "Expected a whole number.",
}


def check_shape(document: YamlDocument) -> None:
    """Report unknown keys and values of the wrong type, and remove them so that the rest can be checked."""
    try:
        _Mapping.model_validate(document.content)
    except ValidationError as failure:
        for error in reversed(failure.errors()):
            location = error["loc"]
            if error["type"] == "extra_forbidden":
                document.report(location, _unknown_key(location))
            else:
                document.report(location, _EXPECTED.get(error["type"], error["msg"].replace("Input", "It") + "."))
            _remove(document.content, location)


def _unknown_key(location: Location) -> str:
    model = _Mapping if len(location) == 1 else _Side if len(location) == 2 else _Field
    keys = [field.alias or name for name, field in model.model_fields.items()]
    return "Unknown key." + (suggest(str(location[-1]), keys) or f" The keys here are {', '.join(keys)}.")


def _remove(content: Any, location: Location) -> None:
    *parents, last = (key for key in location if isinstance(key, str))
    for key in parents:
        content = content[key]
    content.pop(last, None)
