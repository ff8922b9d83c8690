"""The exceptions that users are meant to see."""


class KgstemError(Exception):
    """Something that the user can put right. The message names the file, line or option, and what to do."""


class OptionError(KgstemError, TypeError):
    """Every mistake in a call's options. It is a TypeError too, as Python raises for a wrong keyword."""

    def __init__(self, mistakes: list[str]) -> None:
        super().__init__(mistakes)

    def __str__(self) -> str:
        found = self.args[0]
        return found[0] if len(found) == 1 else "\n- ".join([f"There are {len(found)} mistakes:", *found])
