"""The `gazerange` command."""

import logging
import sys
from importlib import import_module

import typer

from gazerange.errors import GazerangeError, explain
from gazerange_flows.terminal import MessageHandler, fail

COMMANDS = [
    "demo",
    "check",
    "teach",
    "label",
    "rerun",
    "annotate",
    "validate",
    "review",
    "agreement",
    "analyse",
    "compare",
    "report",
    "render",
    "anonymise",
    "models",
]


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Label eye-tracking video near, middle or far from what lies under the gaze.",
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
            app.command(name)(command)
    return app


def main() -> None:
    log = logging.getLogger("gazerange")
    log.addHandler(MessageHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        build_app()()
    except (GazerangeError, OSError) as error:
        fail(explain(error))
        sys.exit(error.exit_status if isinstance(error, GazerangeError) else 1)
