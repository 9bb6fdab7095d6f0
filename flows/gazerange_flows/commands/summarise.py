"""`gazerange summarise`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from gazerange.summaries import defaults
from gazerange_flows.terminal import (
    JsonFlag,
    RunArgument,
    exit_on,
    print_json,
    print_titled,
    progress_bar,
    stdout,
)

LabelsOption = Annotated[
    Literal["final", "auto"], typer.Option(help="`final` has a reviewer's corrections; `auto` has none.")
]


def _rule(metavar: str, meaning: str) -> Any:
    return typer.Option(metavar=metavar, help=meaning)


def command(
    run: RunArgument,
    conditions: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A table of trials, in place of NAME.start and NAME.end events."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where it goes. Default: RUN/summary.")
    ] = None,
    labels: LabelsOption = "final",
    min_dwell_s: Annotated[float, _rule("S", "The shortest dwell.")] = defaults.MIN_DWELL_S,
    max_break_s: Annotated[float, _rule("S", "The longest break within a dwell.")] = defaults.MAX_BREAK_S,
    near_work_m: Annotated[float, _rule("M", "Near work is nearer than this.")] = defaults.NEAR_WORK_M,
    min_episode_s: Annotated[
        float, _rule("S", "The least near work in an episode.")
    ] = defaults.MIN_EPISODE_S,
    max_episode_break_s: Annotated[
        float, _rule("S", "The longest break within an episode.")
    ] = defaults.MAX_EPISODE_BREAK_S,
    width: Annotated[float, _rule("SHARE", "Say how many codes give intervals this wide.")] = defaults.WIDTH,
    as_json: JsonFlag = False,
) -> None:
    """Time by participant, condition and trial, as tidy tables and figures, with error bars."""
    from gazerange.summaries.display import corrected_table, sample_advice, share_table
    from gazerange.summaries.study import summarise

    with progress_bar() as progress:
        summary = summarise(
            run,
            out,
            conditions=conditions,
            labels=labels,
            min_dwell_s=min_dwell_s,
            max_break_s=max_break_s,
            near_work_m=near_work_m,
            min_episode_s=min_episode_s,
            max_episode_break_s=max_episode_break_s,
            width=width,
            progress=progress,
        )
    if as_json:
        print_json(summary)
    else:
        tables = share_table(summary.estimates), corrected_table(summary.estimates)
        print_titled(table for table in tables if table.rows)
        stdout.print()
        for line in [sample_advice(summary.sample, width), *summary.notes]:
            stdout.print(line)
        stdout.print(f"Tables and figures: {summary.folder}")
    exit_on(summary.errors)
