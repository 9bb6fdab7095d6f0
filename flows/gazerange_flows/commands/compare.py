from pathlib import Path
from typing import Annotated

import typer

import gazerange
from gazerange_flows.terminal import JsonFlag, print_json, print_titled, stdout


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
    from gazerange.comparison.display import UNITS_NOTE, difference_tables, pooled_tables

    result = gazerange.compare(study, out)
    if as_json:
        return print_json(result)
    # The evaluation side where there is one; the report has both.
    split, side = next(iter(result.metrics.items()))
    stdout.print(f"{split.title()} data. {UNITS_NOTE}")
    print_titled([*pooled_tables(side), *difference_tables(result.differences, split)])
    stdout.print("", result.protocol.tuning, *result.limitations, sep="\n")
