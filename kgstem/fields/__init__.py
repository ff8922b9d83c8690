"""Field kinds: how each sort of value is parsed, indexed and compared."""

from kgstem.fields.address import Address
from kgstem.fields.area import Area
from kgstem.fields.authority import Authority
from kgstem.fields.category import Category
from kgstem.fields.cleaners import CLEANERS
from kgstem.fields.comparators import COMPARATORS
from kgstem.fields.description import Description
from kgstem.fields.geo import Geo
from kgstem.fields.identifier import Identifier
from kgstem.fields.kind import Kind
from kgstem.fields.name import Name
from kgstem.fields.number import Number
from kgstem.fields.term import Term
from kgstem.fields.text import Text
from kgstem.fields.time import Time

KINDS: dict[str, type[Kind]] = {
    "name": Name,
    "term": Term,
    "text": Text,
    "geo": Geo,
    "address": Address,
    "area": Area,
    "time": Time,
    "identifier": Identifier,
    "authority": Authority,
    "number": Number,
    "category": Category,
    "description": Description,
}

__all__ = ["CLEANERS", "COMPARATORS", "KINDS"]
