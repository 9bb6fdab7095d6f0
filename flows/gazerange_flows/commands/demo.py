"""`gazerange demo`."""

from pathlib import Path
from typing import Annotated

import typer

from gazerange_flows.terminal import JsonFlag, print_json, progress_bar, stdout


def command(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where everything goes.")] = Path("gazerange-demo"),
    as_json: JsonFlag = False,
) -> None:
    """Label two generated recordings with real models, and score, report and render them."""
    import gazerange
    from gazerange_flows.flows import run_job

    with progress_bar() as progress:
        demo = run_job("demo", lambda runner: gazerange.demo(out, progress=progress, runner=runner))
    if as_json:
        print_json(demo)
        return
    stdout.print(
        f"{demo.note}\nThe scores show that the job works here, not how accurate it is on real video."
    )
    for name, result in demo.recordings.items():
        share = result.correct / result.frames
        stdout.print(
            f"\n{name}: {result.correct} of {result.frames} frames right ({share:.1%})"
            f"\n  Rule    {result.rule}, with {' and '.join(result.models)}"
            f"\n  Scene   {result.scene}"
            f"\n  Tables  {result.run / name}"
            f"\n  Report  {result.report}"
            f"\n  Clip    {result.clip}"
        )
