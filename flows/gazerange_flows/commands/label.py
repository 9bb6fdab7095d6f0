import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import gazerange
from gazerange.labels import Method
from gazerange_flows.terminal import (
    ClusterOption,
    JsonFlag,
    PathsArgument,
    PrefectApiOption,
    RecordingsOption,
    WorkersOption,
    exit_on,
    print_table,
    progress_bar,
    stderr,
    stdout,
)

if TYPE_CHECKING:
    from gazerange.runs.run import Run

CASES = {"both": "Both anchors", "far_only": "Far only", "near_only": "Near only", "neither": "Neither"}


def command(
    paths: PathsArgument,
    scene: Annotated[
        str, typer.Option(metavar="FILE|PRESET", help="A scene file, gazedepth-indoor or gazedepth-outdoor.")
    ],
    out: Annotated[
        Path, typer.Option(metavar="RUN", help="The run folder. Use it again to resume or relabel.")
    ],
    method: Annotated[Method, typer.Option(help="`paper` is the published method, and far slower.")] = "fast",
    detections: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Another detector's results: JSON Lines, or a folder of such files."
        ),
    ] = None,
    depth: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Metres at the gaze: a table, or a folder of <recording>.csv."),
    ] = None,
    recordings: RecordingsOption = None,
    gaze_offset: Annotated[
        tuple[float, float] | None,
        typer.Option(metavar="X Y", help="Move one recording's gaze right and down, in pixels."),
    ] = None,
    store: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep model results here, to share them between runs.")
    ] = None,
    precision: Annotated[
        Literal["float32", "bfloat16", "float16"] | None,
        typer.Option(help="Default: float16 on CUDA, and bfloat16 on processors that have it."),
    ] = None,
    workers: WorkersOption = 1,
    cluster: ClusterOption = None,
    prefect_api: PrefectApiOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Label every frame and fixation near, middle or far, or with the scene's own labels."""
    from gazerange.files import read_text
    from gazerange.recordings.discovery import find_recordings
    from gazerange.runs.layout import MANIFEST_NAME
    from gazerange.scenes.loading import load_scene
    from gazerange_flows.flows import run_job

    # A mistake is reported before any workers are started.
    load_scene(scene)
    named = find_recordings(paths).values()
    with progress_bar() as progress:
        run = run_job(
            "label",
            lambda runner: gazerange.label(
                paths,
                scene,
                out,
                method,
                detections,
                depth=depth,
                recordings=recordings,
                gaze_offset_px=gaze_offset,
                store=store,
                precision=precision,
                runner=runner,
                progress=progress,
            ),
            workers=workers,
            cluster=cluster,
            prefect_api=prefect_api,
        )
    if as_json:
        typer.echo(json.dumps(json.loads(read_text(run.folder / MANIFEST_NAME)), indent=2))
    else:
        print_summary(run)
    failed = {name: entry for name, entry in run.manifest.recordings.items() if entry.error}
    if earlier := [name for name, entry in failed.items() if entry.path not in named]:
        stderr.print(f"Still without labels from an earlier attempt: {', '.join(earlier)}.")
    exit_on([f"{name} was not labelled. {failed[name].error}" for name in failed if name not in earlier])


def print_summary(run: "Run") -> None:
    entries = run.recordings
    print_table(
        ["Recording", "Frames", *map(str.capitalize, run.manifest.scene.labels), "Unassigned", "Fixations"],
        (
            [name, entry.frames, *entry.labels.values(), sum(entry.unassigned.values()), entry.fixations]
            for name, entry in entries.items()
        ),
    )
    if tables := [entry.table3 for entry in entries.values() if entry.table3]:
        stdout.print()
        print_table(
            ["Frames with", *CASES.values()],
            (
                [title, *(sum(getattr(getattr(table, stage), case) for table in tables) for case in CASES)]
                for stage, title in (
                    ("before_estimation", "detected anchors"),
                    ("after_estimation", "estimated too"),
                )
            ),
        )
    models = ", ".join(pin.name for pin in run.manifest.models.values())
    using = f" with {models} on {run.manifest.device}" if models else ""
    seconds = sum(entry.labelling_s for entry in entries.values())
    stdout.print(f"\nThe {run.manifest.method} method took {seconds:.1f} s{using}.\nResults: {run.folder}")
