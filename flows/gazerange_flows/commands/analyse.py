"""`gazerange analyse`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gazerange.display import counted
from gazerange_flows.commands.summarise import LabelsOption
from gazerange_flows.terminal import JsonFlag, exit_on, print_json, print_table, progress_bar, stdout

if TYPE_CHECKING:
    from gazerange.analysis.results import Analysis


def command(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN", help="Folders written by `gazerange label`.")],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where the tables go. Default: the first RUN/analysis."),
    ] = None,
    labels: LabelsOption = "final",
    full: Annotated[
        bool,
        typer.Option(
            "--full",
            help="Add the MLP, all window lengths, five repeats, ablations and cross-task tests. Slow.",
        ),
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Time at each distance, vergence statistics and classifiers, as tidy tables."""
    from gazerange.analysis.study import analyse, open_runs
    from gazerange_flows.flows import run_flow

    opened = open_runs(runs, labels)
    with progress_bar() as progress:
        analysis = run_flow(
            "analyse",
            lambda runner: analyse(opened, out, labels=labels, full=full, progress=progress, runner=runner),
        )
    if as_json:
        print_json(analysis)
    else:
        _print_summary(analysis)
    exit_on(analysis.errors)


def _print_summary(analysis: "Analysis") -> None:
    from gazerange.reports.analysis_tables import SettingTables

    for name, setting in analysis.settings.items():
        size = f"{counted(setting.participants, 'participant')}, {counted(setting.recordings, 'recording')}"
        stdout.print(f"\n{name}: {size}\n")
        tables = SettingTables(analysis, name)
        for table in (tables.times(), tables.vergence(), tables.classifiers()):
            if table.rows:
                print_table(table.headers, table.rows)
                stdout.print()
        for note in setting.notes:
            stdout.print(note)
    stdout.print(f"Tables: {analysis.folder}")
