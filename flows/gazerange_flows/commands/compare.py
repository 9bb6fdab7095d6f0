from pathlib import Path
from typing import Annotated

import typer

import gazerange
from gazerange_flows.terminal import JsonFlag, print_json, print_table, stdout


def command(
    study: Annotated[
        Path, typer.Argument(metavar="STUDY.toml", help="The question, candidates and sessions.")
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where the report goes. Default: STUDY-report.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Compare detectors, methods or gaze sources fairly, and write a report (HTML and JSON)."""
    from gazerange.comparison.display import difference_table, pooled_tables

    result = gazerange.compare(study, out)
    if as_json:
        return print_json(result)
    tables = [
        (f"{split.title()} data. ", table)
        for split, side in result.metrics.items()
        for table in pooled_tables(side)
    ]
    for side, table in [*tables, ("", difference_table(result.differences))]:
        if table.rows:
            stdout.print(f"\n{side}{table.title}", style="bold")
            print_table(table.headers, table.rows)
    stdout.print("", result.protocol.tuning, *result.limitations, sep="\n")
