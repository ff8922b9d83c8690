"""Roles: the fields that a model knows, whatever a mapping calls them."""

from kgstem.fields.entities import Entities
from kgstem.mapping import Field

Roles = dict[str, str]
"""The kind of field that plays each role."""
BY_NAME_ONLY = ("postcode", "town", "country", "url", "performer", "phone", "website", "class")
"""Many fields have the kind of these roles and mean something else, so they need the role's name, or its cleaner."""


def find_roles(roles: Roles, fields: dict[str, Field]) -> dict[str, str]:
    """The mapping's field for each role: the one of that name, else the first free one of that kind."""
    found = {role: role for role, kind in roles.items() if role in fields and fields[role].kind == kind}
    for role, kind in roles.items():
        for name, field in fields.items():
            fits = (
                field.kind == kind and name not in BY_NAME_ONLY and (role not in BY_NAME_ONLY or role in field.cleaners)
            )
            if fits and role not in found and name not in found.values():
                found[role] = name
    return found


def fields_of(entities: Entities) -> dict[str, Field]:
    return {name: column.kind.field for name, column in entities.columns.items()}
