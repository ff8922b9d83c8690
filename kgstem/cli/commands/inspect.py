import json
from pathlib import Path
from typing import Annotated, Any

from kgstem import outputs
from kgstem.cli.options import Json, OptionalTarget, Source, output_option, shared_by, with_options
from kgstem.cli.terminal import tell


@with_options(shared_by("inspect"))
def command(
    source: Source,
    target: OptionalTarget = None,
    output: Annotated[Path | None, output_option("Write the mapping to this YAML file.")] = None,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Show a source's classes, paths and keys, and suggest a mapping."""
    from kgstem.verbs.inspect import inspect

    outputs.guard("inspect", options | {"source": source, "target": target, "output": output})
    found = inspect(source, target, **options)
    print(json.dumps(found.to_dict(), indent=2, ensure_ascii=False) if as_json else found)
    if output:
        found.write(output)
        tell(f"Wrote the mapping to {output}. Use it with -m {output}.")
