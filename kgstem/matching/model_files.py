"""Model files: a trained matcher as JSON, with the fields that it expects."""

import json
from dataclasses import dataclass

from kgstem import files
from kgstem.errors import KgstemError
from kgstem.mapping.model import Field
from kgstem.matching.matcher import Matcher
from kgstem.matching.migration import from_version_1
from kgstem.matching.registry import matcher_from_json, matcher_to_json

FORMAT, VERSION = "kgstem-model", 2


@dataclass(frozen=True)
class SavedModel:
    matcher: Matcher
    kinds: dict[str, str]
    mapping: str
    """The YAML that it was trained with, which serves when a job names no mapping."""
    threshold: float

    def write(self, path: files.FilePath) -> None:
        head = {"format": FORMAT, "version": VERSION, "kinds": self.kinds, "mapping": self.mapping}
        body = {"threshold": self.threshold, **matcher_to_json(self.matcher)}
        with files.writing(path) as stream:
            stream.write(json.dumps(head | body, separators=(",", ":")).encode())

    @classmethod
    def read(cls, path: files.FilePath) -> "SavedModel":
        try:
            data = json.loads(files.read_text(path))
            if data["format"] != FORMAT:
                raise ValueError
            if data["version"] > VERSION:
                raise KgstemError(f"{path} is a model of version {data['version']}. Upgrade kgstem to use it.")
            matcher = matcher_from_json(from_version_1(data) if data["version"] == 1 else data)
            return cls(matcher, dict(data["kinds"]), data["mapping"], float(data["threshold"]))
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise KgstemError(f"{path} is not a model from `kgstem train`, or it is damaged.") from error

    def check_fits(self, fields: dict[str, Field], path: files.FilePath) -> None:
        problems = [
            f"it needs the {kind} field `{name}`" + (f", which is {fields[name].kind} here" if name in fields else "")
            for name, kind in self.kinds.items()
            if name not in fields or fields[name].kind != kind
        ]
        if problems:
            raise KgstemError(
                f"The model {path} does not fit the mapping: {'; '.join(problems)}. "
                "Leave out -m to use the model's own mapping, or train a model with this one."
            )
