"""`gazerange report`."""

from typing import Annotated

import typer

from gazerange_flows.terminal import JsonFlag, RunArgument, print_json, progress_bar, stdout


def command(
    run: RunArgument,
    pictures: Annotated[
        bool, typer.Option("--pictures", help="Add labelled scene pictures. They may show people.")
    ] = False,
    keep_names: Annotated[
        bool, typer.Option("--keep-names", help="Show names in place of codes, for your own use.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write RUN/report.html: one file with labels, quality, validation, analysis and methods."""
    import gazerange

    with progress_bar() as progress:
        report = gazerange.report(run, pictures=pictures, keep_names=keep_names, progress=progress)
    if as_json:
        print_json(report)
    else:
        stdout.print(f"Report: {report.path}")
        if report.key:
            stdout.print(f"{report.key} says who is who. Keep it private.")
