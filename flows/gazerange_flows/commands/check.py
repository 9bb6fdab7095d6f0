"""`gazerange check`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gazerange.display import formatted
from gazerange_flows.terminal import (
    JsonFlag,
    PathsArgument,
    RecordingsOption,
    print_json,
    print_table,
    progress_bar,
    stdout,
)

if TYPE_CHECKING:
    from gazerange.quality.checks import RecordingCheck, StudyCheck
    from gazerange.quality.gaze_quality import GazeQuality

MAX_EVENTS_SHOWN = 8
LEGEND = """
Gaps: share of intervals between gaze samples that are too long.
Outside: share of gaze beyond the picture. By: its mean distance from the edge.
Error: angular error at a target, with --calibration-event or --targets."""


def command(
    paths: PathsArgument,
    recordings: RecordingsOption = None,
    calibration_event: Annotated[
        str | None, typer.Option(metavar="NAME", help="The event at which the wearer looked at a target.")
    ] = None,
    target: Annotated[
        tuple[float, float] | None, typer.Option(metavar="X Y", help="That target's position, in pixels.")
    ] = None,
    targets: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A table of recording, target_x and target_y.")
    ] = None,
    every_frame: Annotated[
        bool, typer.Option("--every-frame", help="Decode all of long videos, to find any corrupt frame.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Say what is in the recordings, and what is wrong with them."""
    import gazerange

    with progress_bar() as progress:
        study = gazerange.check(
            paths,
            recordings=recordings,
            calibration_event=calibration_event,
            target_px=target,
            targets=targets,
            every_frame=every_frame,
            progress=progress,
        )
    (print_json if as_json else _print_study)(study)
    if study.has_errors:
        raise typer.Exit(1)


def _print_study(study: "StudyCheck") -> None:
    from gazerange.quality.gaze_quality import FIGURES

    for name, result in study.recordings.items():
        stdout.print(name, style="bold")
        for line in _description(result) if result.format else ():
            stdout.print(f"  {line}")
        for warning in result.warnings:
            stdout.print(f"  Warning: {warning}", style="yellow")
        for error in result.errors:
            stdout.print(f"  Error: {error}", style="red")
    by_recording = [
        (name, *_figures(result.quality, result.angular_error.mean_deg if result.angular_error else None))
        for name, result in study.recordings.items()
        if result.quality
    ]
    by_participant = [
        (name, *_figures(result.quality, result.angular_error_deg))
        for name, result in study.participants.items()
    ]
    if by_recording:
        stdout.print()
        print_table(["Recording", *FIGURES, "Error"], by_recording)
        if len(by_participant) < len(by_recording):  # otherwise it would repeat the same rows
            stdout.print()
            print_table(["Participant", *FIGURES, "Error"], by_participant)
        stdout.print(LEGEND)
    failed = sum(bool(result.errors) for result in study.recordings.values())
    stdout.print(f"\n{len(study.recordings)} checked, {failed} with errors.")


def _description(result: "RecordingCheck") -> list[str]:
    names = {"participant": result.participant, "session": result.session, "task": result.task}
    named = [f"{kind} {name}" for kind, name in names.items() if name]
    frames = f"{result.frames:,} frames, {result.frames_without_gaze:,} without gaze"
    if result.filler_frames is not None:
        frames += f", {'' if result.every_frame_decoded else 'about '}{result.filler_frames:,} filler"
    gaze = f"{result.gaze_samples:,} gaze samples at {formatted(result.nominal_rate_hz, '{:g} Hz')}"
    fixations = (
        f"{result.fixations:,} fixations" if result.fixations else "no fixations (`label` detects them)"
    )
    events = [f"{event.name} at {event.time_s:.1f} s" for event in result.events[:MAX_EVENTS_SHOWN]]
    if len(result.events) > MAX_EVENTS_SHOWN:
        events.append(f"and {len(result.events) - MAX_EVENTS_SHOWN} more")
    return [
        ", ".join([f"{result.format}, {result.duration_s:.1f} s", *named]),
        frames,
        f"{gaze}, {result.not_worn_samples:,} not worn; {result.blinks:,} blinks; {fixations}",
        f"events: {', '.join(events) or 'none'}",
    ]


def _figures(quality: "GazeQuality", error_deg: float | None) -> list[str]:
    return [*quality.cells(), formatted(error_deg, "{:.2f} deg")]
