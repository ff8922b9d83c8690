"""What clients send, checked and bounded."""

from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, Field, TypeAdapter, ValidationError, model_validator

from kgstem.errors import KgstemError

MAX_QUERIES = 500
MAX_LETTERS = 2000
MAX_PROPERTIES = 50
MAX_VALUES = 50
MAX_IDS = 2000
Message = TypeVar("Message")


class TooMany(KgstemError):
    """A batch is over its limit."""


def _as_texts(given: Any) -> list[Any]:
    """A value, an entity or a list of either. An entity counts by its name, or else its id."""
    values = given if isinstance(given, list) else [given]
    values = [value.get("name") or value.get("id") if isinstance(value, dict) else value for value in values]
    return [str(v).removesuffix(".0") if isinstance(v, int | float) else v for v in values if v is not None]


Text = Annotated[str, Field(max_length=MAX_LETTERS)]


class Property(BaseModel):
    pid: Text
    v: Annotated[list[Text], BeforeValidator(_as_texts)]


class Query(BaseModel):
    """`type` is not read, since all entities have one type."""

    query: Annotated[Text, BeforeValidator(lambda given: "" if given is None else given)] = ""
    limit: Annotated[int, Field(ge=1)] = 5
    properties: Annotated[list[Property], Field(max_length=MAX_PROPERTIES)] = []

    @model_validator(mode="after")
    def _is_bounded(self) -> Self:
        if sum(len(given.v) for given in self.properties) > MAX_VALUES:
            raise ValueError(f"a query may have {MAX_VALUES} values")
        return self


class Wanted(BaseModel):
    id: Text


class Extension(BaseModel):
    ids: Annotated[list[str], Field(max_length=MAX_IDS)]
    properties: Annotated[list[Wanted], Field(max_length=MAX_PROPERTIES)]


_OBJECT, _QUERY, _EXTENSION = TypeAdapter(dict[str, Any]), TypeAdapter(Query), TypeAdapter(Extension)
_OVER_A_LIMIT = ("string_too_long", "too_long", "value_error")


def read_queries(text: str) -> dict[str, Query | str]:
    """A query that is over a limit becomes the reason, so that one odd cell does not fail its whole batch."""
    given = _read(_OBJECT, text, "queries")
    if len(given) > MAX_QUERIES:
        raise TooMany(f"A batch may hold {MAX_QUERIES} queries, and this one has {len(given):,}. Send smaller batches.")
    queries: dict[str, Query | str] = {}
    for key, query in given.items():
        try:
            queries[key] = _QUERY.validate_python(query)
        except ValidationError as error:
            queries[key] = reason = _reason(error, "queries", key)
            if error.errors()[0]["type"] not in _OVER_A_LIMIT:
                raise KgstemError(reason) from error
    return queries


def read_extension(text: str) -> Extension:
    return _read(_EXTENSION, text, "extend")


def _read(shape: TypeAdapter[Message], text: str, parameter: str) -> Message:
    try:
        return shape.validate_json(text)
    except ValidationError as error:
        raise KgstemError(_reason(error, parameter)) from error


def _reason(error: ValidationError, *place: str) -> str:
    first = error.errors()[0]
    return f"{'.'.join(map(str, (*place, *first['loc'])))}: {first['msg']}."
