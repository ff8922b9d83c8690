from typing import Unpack

from kgstem import files, sparql
from kgstem.arguments import verb
from kgstem.errors import KgstemError
from kgstem.mapping import MappingLike
from kgstem.matching.model_files import SavedModel
from kgstem.options import Cardinality, MatchOptions, SourceLike
from kgstem.pipeline.cross_validation import CrossValidation, validate
from kgstem.pipeline.job import read_job
from kgstem.pipeline.scoring import block, score
from kgstem.pipeline.settings import settle


@verb
def train(
    source: SourceLike,
    target: SourceLike | None = None,
    mapping: MappingLike | None = None,
    *,
    output: files.FilePath,
    cardinality: Cardinality = "n:m",
    folds: int = 4,
    **options: Unpack[MatchOptions],
) -> CrossValidation:
    """Learn from `gold`, write a model for the option `model`, and return its cross-validation, unless `folds=0`."""
    if options.get("gold") is None:
        raise KgstemError("Training needs labels. Give --gold FILE; `kgstem review` makes one.")
    if folds < 0 or folds == 1:
        raise KgstemError(f"--folds is 0, or 2 or more, not {folds}.")
    given = [source] if target is None else [source, target]
    with sparql.job(*given):
        settings = settle(given, mapping, cardinality, options)
        job = read_job(settings)
    blocked = block(job)
    validation = validate(job, blocked, folds)
    kinds = {name: field.kind for name, field in settings.mapping.source.fields.items()}
    SavedModel(score(job, blocked).matcher, kinds, settings.mapping.text, settings.policy.threshold).write(output)
    return validation
