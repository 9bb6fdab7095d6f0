"""`gazerange report`."""

from typing import Annotated

import typer

from gazerange_flows.terminal import JsonFlag, RunArgument, print_json, progress_bar, stdout


def command(
    run: RunArgument,
    pictures: Annotated[
        bool, typer.Option("--pictures", help="Add labelled scene pictures. They may show people.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write RUN/report.html: one file with labels, quality, validation, analysis and methods."""
    import gazerange

    with progress_bar() as progress:
        report = gazerange.report(run, pictures=pictures, progress=progress)
    if as_json:
        print_json(report)
    else:
        stdout.print(f"Report: {report.path}")
