"""Writes the reference in docs/commands.md from the commands' help: `python -m tests.support.commands_page`."""

from collections import Counter
from pathlib import Path

from typer.main import get_command

from kgstem.cli import build_app

PAGE = Path(__file__).parents[2] / "docs" / "commands.md"
MARKER = "<!-- The rest is written by `python -m tests.support.commands_page`. -->\n"
SHARED_FROM = 3
"""An option that reads the same in this many commands is described once."""


def _row(parameter):
    name = _usage(parameter).strip("[]")
    if parameter.param_type_name == "option":
        name = f"{', '.join(parameter.opts + parameter.secondary_opts)} {parameter.metavar or ''}".strip()
    default = "" if parameter.default is None or parameter.default is False else f" Default: `{parameter.default}`."
    return "| `{}` | {} |".format(*(cell.replace("|", r"\|") for cell in (name, parameter.help + default)))


def _usage(parameter):
    if parameter.param_type_name == "option":
        return f"{parameter.opts[0]} {parameter.metavar}"
    name = (parameter.metavar or parameter.name).upper()
    return name if parameter.required else f"[{name}]"


def _table(rows):
    return "\n".join(["| Takes | Meaning |", "|---|---|", *rows])


def expected_page():
    commands = get_command(build_app()).commands
    taken = {name: [p for p in command.params if not p.hidden] for name, command in commands.items()}
    counts = Counter(_row(p) for name in taken for p in taken[name] if p.param_type_name == "option" and not p.required)
    shared = [row for row, count in counts.items() if count >= SHARED_FROM]
    parts = []
    for name, parameters in taken.items():
        arguments = [p for p in parameters if p.param_type_name == "argument"]
        needed = arguments + [p for p in parameters if p.required and p not in arguments]
        parts += [f"## {name}", f"`{' '.join(['kgstem', name, *map(_usage, needed)])}`", commands[name].help]
        parts.append(_table(_row(p) for p in parameters if _row(p) not in shared))
        if flags := [f"`{p.opts[0]}`" for p in parameters if _row(p) in shared]:
            parts.append(f"[Shared options](#shared-options): {', '.join(flags)}.")
    parts += ["## Shared options", _table(sorted(shared, key=lambda row: row.lstrip("| `-")))]
    return PAGE.read_text().partition(MARKER)[0] + MARKER + "\n" + "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(expected_page())
