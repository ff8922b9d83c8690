from pathlib import Path
from typing import Annotated, Any

from typer import Option

from kgstem.cli.options import MATCH, Cardinality, MappingName, OptionalTarget, Source, with_options
from kgstem.cli.terminal import tell

_NOT_FOR_TRAINING = ("model", "state", "scheduler", "predicate")


@with_options({name: option for name, option in MATCH.items() if name not in _NOT_FOR_TRAINING})
def command(
    source: Source,
    output: Annotated[Path, Option("-o", "--output", help="The model file to write.")],
    target: OptionalTarget = None,
    mapping: MappingName = None,
    cardinality: Cardinality = "n:m",
    folds: Annotated[int, Option(help="Folds of cross-validation; 0 skips it.")] = 4,
    **options: Any,
) -> None:
    """Learn a model from --gold, for --model, and cross-validate it."""
    from kgstem.verbs.train import train

    print(train(source, target, mapping, output=output, cardinality=cardinality, folds=folds, **options))
    tell(f"Wrote {output}")
