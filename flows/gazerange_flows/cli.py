"""The `gazerange` command."""

import gc
import logging
import sys
from importlib import import_module
from importlib.metadata import version
from typing import Annotated, Any

import typer

from gazerange.errors import GazerangeError, explain
from gazerange_flows.terminal import MessageHandler, escape_unencodable_output, fail

log = logging.getLogger("gazerange")

# Importing torch and transformers makes a million lasting objects, which Python would search over and over.
GC_THRESHOLD = 100_000

COMMANDS = [
    "demo",
    "check",
    "teach",
    "label",
    "rerun",
    "locate",
    "annotate",
    "validate",
    "review",
    "learn",
    "agreement",
    "summarise",
    "analyse",
    "compare",
    "report",
    "export",
    "render",
    "anonymise",
    "models",
]


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"gazerange {version('gazerange')}")
        raise typer.Exit


def _show_tracebacks(asked: bool) -> None:
    if asked:
        log.setLevel(logging.DEBUG)


def _top_options(
    verbose: Annotated[
        bool,
        typer.Option(
            "--verbose",
            callback=_show_tracebacks,
            expose_value=False,
            help="Show the traceback of any error.",
        ),
    ] = False,
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Label eye-tracking video near, middle or far from what lies under the gaze."""


def build_app() -> typer.Typer:
    app = typer.Typer(
        callback=_top_options,
        context_settings={"help_option_names": ["-h", "--help"]},
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for name in COMMANDS:
        command = import_module(f"gazerange_flows.commands.{name}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            # Left to itself, the list of commands cuts each sentence short.
            app.command(name, short_help=command.__doc__.splitlines()[0])(command)
    return app


def _add_to_subcommands(group: Any, option: Any) -> None:
    for command in getattr(group, "commands", {}).values():
        command.params.append(option)
        _add_to_subcommands(command, option)


def main() -> None:
    gc.set_threshold(GC_THRESHOLD)
    escape_unencodable_output()
    log.addHandler(MessageHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    top = typer.main.get_command(build_app())
    _add_to_subcommands(top, next(option for option in top.params if option.name == "verbose"))
    try:
        top()
    except Exception as error:
        log.debug("The command failed", exc_info=True)
        fail(explain(error))
        sys.exit(error.exit_status if isinstance(error, GazerangeError) else 1)
