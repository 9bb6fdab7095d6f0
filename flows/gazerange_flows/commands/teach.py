from pathlib import Path
from typing import Annotated

import typer

from gazerange.display import counted
from gazerange_flows.pages import NoBrowserFlag, PortOption, page_output
from gazerange_flows.terminal import JsonFlag, PathsArgument, stdout


def command(
    paths: PathsArgument,
    scene: Annotated[Path, typer.Option(metavar="FILE", help="The scene file to write. It may be new.")],
    port: PortOption = None,
    no_browser: NoBrowserFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Code fixations by key presses, or click objects, to make a scene in the browser."""
    from gazerange.scenes.editing import SceneFile
    from gazerange_annotate.next_step import label_command, label_refusal
    from gazerange_annotate.teaching import teach

    with page_output(as_json) as (progress, announce):
        taught = teach(paths, scene, port=port, browser=not no_browser, announce=announce, progress=progress)
    if not as_json:
        objects, examples = counted(taught.objects, "object"), counted(taught.examples, "example")
        stdout.print(f"{taught.scene_file} has {counted(taught.codes, 'code')}, {objects} and {examples}.")
        if refusal := label_refusal(SceneFile(taught.scene_file)):
            stdout.print(f"`label` will refuse it: {refusal}")
        stdout.print("Once that is mended, run:" if refusal else "To label your recordings with it, run:")
        stdout.print(label_command(paths, taught.scene_file))
