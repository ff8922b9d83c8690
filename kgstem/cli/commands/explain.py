import json
from typing import Annotated, Any

from typer import Argument

from kgstem.cli.options import Cardinality, Json, MappingName, shared_by, with_options


@with_options(shared_by("explain"))
def command(
    given: Annotated[list[str], Argument(help="One or two sources, then two ids.", metavar="SOURCE [TARGET] A B")],
    mapping: MappingName = None,
    cardinality: Cardinality = "n:m",
    as_json: Json = False,
    **options: Any,
) -> None:
    """Say why two entities are linked, or are not."""
    from kgstem.verbs.explain import explain

    explanation = explain(*given, mapping=mapping, cardinality=cardinality, **options)
    print(json.dumps(explanation.to_dict(), indent=2) if as_json else explanation)
