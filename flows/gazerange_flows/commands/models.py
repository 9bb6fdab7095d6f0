"""`gazerange models`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gazerange_flows.terminal import JsonFlag, exit_on, print_json, print_table, stdout

if TYPE_CHECKING:
    from gazerange.models.management import Models

command = typer.Typer(help="List, fetch, verify and pin models.", no_args_is_help=True, rich_markup_mode=None)

NamesArgument = Annotated[
    list[str] | None, typer.Argument(metavar="NAME", help="Names from `gazerange models list`.")
]


@command.command("list")
def list_models(as_json: JsonFlag = False) -> None:
    """Show every pinned model, and whether it is on this computer."""
    from gazerange import models

    _show(models.list(), as_json)


@command.command()
def fetch(
    names: NamesArgument = None,
    to: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also copy them here, for a computer without network.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Download and verify models.

    By default, those that the presets and examples use.
    """
    from gazerange import models

    _show(models.fetch(names or (), to), as_json)


@command.command()
def verify(names: NamesArgument = None, as_json: JsonFlag = False) -> None:
    """Check the files on this computer against their pinned hashes."""
    from gazerange import models

    _show(models.verify(names or ()), as_json)


@command.command()
def pin(
    name: Annotated[str, typer.Argument(metavar="NAME", help="What scene files will call the model.")],
    repository: Annotated[
        str | None, typer.Option(metavar="OWNER/MODEL", help="On the Hugging Face Hub.")
    ] = None,
    revision: Annotated[
        str | None, typer.Option(metavar="HASH", help="The full 40-digit hash of a commit.")
    ] = None,
    folder: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A model folder, in place of the Hub.")
    ] = None,
    licence: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The model's licence, for the record.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Add a model to your own models.lock.

    A name that is already pinned moves to the new revision.
    """
    from gazerange import models

    _show(models.pin(name, repository=repository, revision=revision, folder=folder, licence=licence), as_json)


def _show(result: "Models", as_json: bool) -> None:
    if as_json:
        print_json(result)
    else:
        rows = [
            (
                name + "*" * (not model.pin.checked and model.status != "verified"),
                (model.pin.revision or "")[:12] or ("wheel" if model.pin.wheel else "folder"),
                model.pin.licence,
                model.pin.date,
                model.status,
            )
            for name, model in result.models.items()
        ]
        print_table(["Model", "Revision", "Licence", "Pinned", "Here"], rows)
        if any(row[0].endswith("*") for row in rows):
            stdout.print("* This pin was not computed from the file itself. Fetching the model checks it.")
        if result.user_pins:
            stdout.print(f"Pinned in {result.user_lock}: {', '.join(result.user_pins)}")
    exit_on(result.errors)
