from pathlib import Path
from typing import Annotated

import typer

import gazerange
from gazerange_flows.terminal import (
    ClusterOption,
    JsonFlag,
    PrefectApiOption,
    RunArgument,
    WorkersOption,
    print_json,
    progress_bar,
    stdout,
)


def command(
    run: RunArgument,
    out: Annotated[Path, typer.Option(metavar="NEW", help="A new run folder.")],
    workers: WorkersOption = 1,
    cluster: ClusterOption = None,
    prefect_api: PrefectApiOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Infer a run afresh with its recorded models, and report any difference."""
    from gazerange_flows.flows import run_job

    gazerange.Run.open(run)  # a mistake is reported before any workers are started
    with progress_bar() as progress:
        repeat = run_job(
            "rerun",
            lambda runner: gazerange.rerun(run, out, runner=runner, progress=progress),
            workers=workers,
            cluster=cluster,
            prefect_api=prefect_api,
        )
    if as_json:
        print_json(repeat)
    else:
        for name, found in repeat.recordings.items():
            stdout.print(
                f"{name}: {found.error or f'{found.changed_labels} of {found.frames} labels differ'}"
            )
            if found.changed_cells:
                cells = ", ".join(f"{column} ({count})" for column, count in found.changed_cells.items())
                stdout.print(f"  Frames differ in: {cells}")
            if found.changed_inputs:
                stdout.print(f"  Changed since the first run: {', '.join(found.changed_inputs)}")
        for what, (before, now) in repeat.changed_environment.items():
            stdout.print(f"{what} was {before} and is now {now}")
        stdout.print(f"{'Identical' if repeat.identical else 'Not identical'}. Results: {repeat.run}")
    raise typer.Exit(0 if repeat.identical else 1)
