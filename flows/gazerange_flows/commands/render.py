"""`gazerange render`."""

from pathlib import Path
from typing import Annotated

import typer

from gazerange.display import counted
from gazerange_flows.terminal import JsonFlag, RunArgument, exit_on, print_json, progress_bar, stdout


def command(
    run: RunArgument,
    recording: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this recording; repeatable.")
    ] = None,
    start: Annotated[float, typer.Option(metavar="SECONDS", help="From the video's first frame.")] = 0,
    end: Annotated[float | None, typer.Option(metavar="SECONDS", help="Default: the video's end.")] = None,
    stills: Annotated[
        int | None, typer.Option(metavar="COUNT", help="Evenly spread pictures instead of a video.")
    ] = None,
    frame: Annotated[
        list[int] | None, typer.Option(metavar="INDEX", help="A picture of this frame; repeatable.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Default: the run's folder.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Draw gaze, objects, zones and labels on the video or on stills. Faces are not covered."""
    import gazerange

    with progress_bar() as progress:
        rendering = gazerange.render(
            run,
            recording or (),
            out=out,
            start_s=start,
            end_s=end,
            stills=stills,
            frames=frame or (),
            progress=progress,
        )
    if as_json:
        print_json(rendering)
    for name, rendered in rendering.recordings.items():
        if not (rendered.error or as_json):
            where = rendered.files[0] if len(rendered.files) == 1 else rendered.files[0].parent
            stdout.print(f"{name}: {counted(rendered.frames, 'frame')} in {where}")
    exit_on(
        [
            f"{name} was not rendered. {each.error}"
            for name, each in rendering.recordings.items()
            if each.error
        ]
    )
