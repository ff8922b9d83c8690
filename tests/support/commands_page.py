"""Writes the reference in docs/commands.md from the commands' help: `python -m tests.support.commands_page`."""

from collections import Counter
from pathlib import Path

from typer.main import get_command

from kgstem.cli import build_app

PAGE = Path(__file__).parents[2] / "docs" / "commands.md"
MARKER = "<!-- The rest is written by `python -m tests.support.commands_page`. -->\n"
SHARED_FROM = 2
"""An option that reads the same in this many commands is described on the page. `--help` has the others."""


def _usage(parameter):
    if parameter.param_type_name == "option":
        return f"{parameter.opts[0]} {parameter.metavar or ''}".strip()
    name = (parameter.metavar or parameter.name).upper()
    return name if parameter.required else f"[{name}]"


def _command(name, command):
    arguments = [p for p in command.params if p.param_type_name == "argument" and not p.hidden]
    needed = arguments + [p for p in command.params if p.required and p not in arguments]
    return f"- `{' '.join([name, *map(_usage, needed)])}`: {command.help}"


def _option(parameter):
    default = f" Default: `{parameter.default}`." if parameter.default else ""
    return f"- `{_usage(parameter)}`: {parameter.help}{default}"


def expected_page():
    commands = get_command(build_app()).commands
    options = [p for command in commands.values() for p in command.params if p.param_type_name == "option"]
    counts = Counter(_option(p) for p in options if not p.required and not p.hidden)
    once = {line.partition(" Default:")[0]: line for line, count in counts.items() if count >= SHARED_FROM}
    shared = sorted(once.values(), key=lambda line: line.lstrip("- `"))
    listed = [_command(name, command) for name, command in commands.items()]
    lines = ["", *listed, "", "## Options that several commands take", "", *shared, ""]
    return PAGE.read_text().partition(MARKER)[0] + MARKER + "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(expected_page())
