"""The command line: a thin layer over the Python verbs."""

import gc
import os
import pkgutil
import signal
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from kgstem import KgstemError, __version__
from kgstem.cli import commands
from kgstem.cli.terminal import showing_progress, tell


class _Command(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        """Without hidden arguments, which only catch common slips."""
        shown = [parameter for parameter in self.params if not getattr(parameter, "hidden", False)]
        return ["[OPTIONS]", *(piece for parameter in shown for piece in parameter.get_usage_pieces(ctx))]


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"kgstem {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Reconcile RDF knowledge graphs: find duplicates, link sources, publish owl:sameAs.

    Start with `kgstem demo`. `kgstem COMMAND --help` lists a command's options.
    """


def build_app() -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
    )
    app.callback()(_root)
    for module in pkgutil.iter_modules(commands.__path__):
        command = import_module(f"{commands.__name__}.{module.name}").command
        # Without short_help, the list of commands cuts their descriptions short.
        app.command(module.name.rstrip("_"), cls=_Command, short_help=command.__doc__)(command)
    return app


def main(arguments: list[str] | None = None) -> None:
    gc.set_threshold(200_000)  # Imports make many objects that all stay; collecting among them only delays the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Idle BLAS threads spin on the cores that ours need.
    earlier = signal.signal(signal.SIGTERM, _stop)
    try:
        try:
            with showing_progress():
                build_app()(arguments, prog_name="kgstem")
        finally:
            sys.stdout.flush()
    except KgstemError as error:
        _fail(str(error))
    except OSError as error:
        # Python would try the unwritten output again as it exits, and print a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            sys.exit(1)
        _fail(f"{error.filename or 'Cannot write the output'}: {error.strerror or error}")
    finally:
        signal.signal(signal.SIGTERM, earlier)


def _stop(number: int, _: object) -> None:
    """Unwind as for Ctrl-C, so that drafts, locks and spill folders go."""
    tell("Stopped by SIGTERM.")
    sys.exit(128 + number)


def _fail(message: str) -> None:
    tell(f"Error: {message}")
    sys.exit(1)
