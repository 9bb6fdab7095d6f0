from functools import partial
from pathlib import Path
from typing import Annotated

import typer

import gazerange
from gazerange_flows.terminal import JsonFlag, PrefectApiOption, print_json, print_titled, stdout


def command(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="RUN|FILE", help="A run, or tables with `auto` and people's labels."),
    ],
    reference: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[RECORDING=]FILE",
            help="A table of labels or metres, an ELAN or BORIS file, or a folder of them; repeatable.",
        ),
    ] = None,
    annotator: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="A run's annotator, a table's column, or an ELAN tier; repeatable."
        ),
    ] = None,
    flow: Annotated[bool, typer.Option("--flow", help="Run as a Prefect flow, on a private server.")] = False,
    prefect_api: PrefectApiOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Score automatic labels against people's, and the people against each other."""
    from gazerange.validation.display import validation_notes, validation_tables

    job = partial(gazerange.validate, paths, reference or (), annotators=annotator or ())
    # Starting Prefect takes several times as long as validating a whole study, so it is not the default.
    if flow or prefect_api:
        from gazerange_flows.flows import run_flow

        result = run_flow("validate", lambda runner: job(runner=runner), prefect_api=prefect_api)
    else:
        result = job()
    if as_json:
        return print_json(result)
    stdout.print(f"Reference: {result.reference}")
    if taught := [name for name, recording in result.recordings.items() if recording.taught]:
        stdout.print(f"Codes or examples came from: {', '.join(taught)}")
    print_titled(validation_tables(result))
    stdout.print("", *validation_notes(result), sep="\n")
