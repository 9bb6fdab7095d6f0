"""`gazerange export`."""

from pathlib import Path
from typing import Annotated

import typer

import gazerange
from gazerange.display import counted
from gazerange_flows.terminal import JsonFlag, RunArgument, print_json, stdout


def command(
    run: RunArgument,
    to: Annotated[str, typer.Option(metavar="elan|boris|bids|neon", help="The format.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where the files go. Default: RUN/export/FORMAT.")
    ] = None,
    keep_names: Annotated[
        bool, typer.Option("--keep-names", help="For BIDS: participants' names in place of codes.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write a run's labels for ELAN, BORIS, BIDS or Neon Player."""
    result = gazerange.export(run, to, out, keep_names=keep_names)
    if as_json:
        return print_json(result)
    stdout.print(f"Wrote {counted(len(result.files), 'file')} in {result.folder}")
    for name, path in result.recordings.items():
        stdout.print(f"{name}: {path.name}")
    if result.key:
        stdout.print(f"{result.key} says who is who. Keep it private.")
