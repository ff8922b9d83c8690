from pathlib import Path
from typing import Annotated, Any

from typer import Option

from kgstem.cli.options import (
    Cardinality,
    MappingName,
    OptionalTarget,
    Source,
    output_option,
    shared_by,
    with_options,
)
from kgstem.cli.terminal import tell


@with_options({name: option for name, option in shared_by("train").items() if name != "gold"})
def command(
    source: Source,
    output: Annotated[Path, output_option("The model file to write.")],
    gold: Annotated[Path, Option(help="Labelled pairs to learn from; `kgstem review` makes them.", metavar="FILE")],
    target: OptionalTarget = None,
    mapping: MappingName = None,
    cardinality: Cardinality = "n:m",
    folds: Annotated[int, Option(help="Folds of cross-validation; 0 skips it.", metavar="N")] = 4,
    **options: Any,
) -> None:
    """Learn a model from --gold, for --model, and cross-validate it."""
    from kgstem.verbs.train import train

    print(train(source, target, mapping, output=output, gold=gold, cardinality=cardinality, folds=folds, **options))
    tell(f"Wrote {output}")
