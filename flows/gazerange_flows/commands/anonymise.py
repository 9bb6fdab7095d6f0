"""`gazerange anonymise`."""

from pathlib import Path
from typing import Annotated

import typer

from gazerange_flows.terminal import (
    ClusterOption,
    JsonFlag,
    PathsArgument,
    PrefectApiOption,
    WorkersOption,
    exit_on,
    print_json,
    print_table,
    progress_bar,
    stdout,
)


def command(
    paths: PathsArgument,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the copies go.")],
    phrases: Annotated[
        list[str] | None,
        typer.Option(
            "--phrase",
            metavar="TEXT",
            help="What to cover; repeat it. Default: face, license plate, cell phone.",
        ),
    ] = None,
    detector: Annotated[
        str, typer.Option(metavar="NAME", help="For all but faces: a name in models.lock, or a model folder.")
    ] = "grounding-dino-tiny",
    min_score: Annotated[
        float | None,
        typer.Option(
            metavar="SCORE",
            help="Cover whatever scores above this. Lower covers more. Default: 0.2, faces 0.55.",
        ),
    ] = None,
    keep_events: Annotated[
        list[str] | None,
        typer.Option(
            "--keep-event",
            metavar="NAME",
            help='Keep this event\'s text; repeat it. "*" stands for any text.',
        ),
    ] = None,
    keep_folder_names: Annotated[
        bool, typer.Option("--keep-folder-names", help="Replace only wearers' names in the folders' names.")
    ] = False,
    key: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Says who is who. Default: DIR-key.csv, beside DIR.")
    ] = None,
    workers: WorkersOption = 1,
    cluster: ClusterOption = None,
    prefect_api: PrefectApiOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Copy recordings with faces, licence plates and phones under a mosaic."""
    from gazerange.recordings.discovery import find_recordings
    from gazerange.sharing.anonymised_copy import anonymise
    from gazerange.sharing.search import checked_search
    from gazerange_flows.flows import run_job

    # A mistake is reported before any workers are started.
    checked_search(phrases, detector, min_score)
    find_recordings(paths)
    with progress_bar() as progress:
        result = run_job(
            "anonymise",
            lambda runner: anonymise(
                paths,
                out,
                phrases=phrases,
                detector=detector,
                min_score=min_score,
                keep_events=keep_events or (),
                keep_folder_names=keep_folder_names,
                key=key,
                runner=runner,
                progress=progress,
            ),
            workers=workers,
            cluster=cluster,
            prefect_api=prefect_api,
        )
    if as_json:
        print_json(result)
    elif result.recordings:
        rows = [
            (copy.folder.name, copy.frames, copy.frames_covered, *copy.frames_with.values())
            for copy in result.recordings.values()
        ]
        print_table(["Copy", "Frames", "Covered", *result.phrases], rows)
        used = [name for name in (result.face_detector, result.detector) if name]
        stdout.print(f"\nSearched with {' and '.join(used)}. The copies are in {result.out}")
        if result.key:
            stdout.print(f"{result.key} says who is who, and what each event was. Keep it private.")
        stdout.print(
            "A detector misses things. Before sharing, look at each contact sheet and watch each video."
        )
    exit_on([f"{name} was not copied: {message}" for name, message in result.failures.items()])
