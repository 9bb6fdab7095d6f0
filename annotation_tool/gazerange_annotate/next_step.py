"""What follows teaching: the `label` command to run, and whether it will accept the scene."""

import re
import shlex
import sys
from contextlib import suppress
from functools import lru_cache
from pathlib import Path, PurePath

from gazerange.arguments import as_list
from gazerange.errors import InputError
from gazerange.outputs import refuse_inside_recording
from gazerange.recordings.discovery import Paths, open_recording
from gazerange.scenes.editing import SceneFile
from gazerange.scenes.scene import Scene
from gazerange.sources.choice import models_for


def label_command(paths: Paths, scene_path: Path) -> str:
    """Its paths are absolute, so that it can be pasted into any terminal."""
    scene_path = scene_path.resolve()
    folders = " ".join(quoted(Path(path).resolve()) for path in as_list(paths))
    return f"gazerange label {folders} --scene {quoted(scene_path)} --out {quoted(_run_folder(scene_path))}"


def label_refusal(file: SceneFile) -> str:
    """Why `label` would refuse the scene, or "". No model is loaded."""
    try:
        scene = file.scene()
        models_for(scene, "fast")
        _check_taught_frames(scene)
    except InputError as error:
        return str(error).removeprefix(f"{file.path}: ").rstrip(".") + "."
    return ""


def quoted(path: PurePath, platform: str = sys.platform) -> str:
    """Double quotes are the only ones that cmd.exe and PowerShell both know."""
    text = path.as_posix()  # a backslash before the closing quote would escape it
    if platform != "win32":
        return shlex.quote(text)
    return text if re.fullmatch(r"[\w:/.-]+", text) else f'"{text}"'


def _run_folder(scene_path: Path) -> Path:
    """Beside the scene, or above it if the scene is kept in a recording."""
    candidates = [folder / f"{scene_path.stem}-run" for folder in scene_path.parents]
    for candidate in candidates:
        with suppress(InputError):
            refuse_inside_recording(candidate)
            return candidate
    return candidates[0]


def _check_taught_frames(scene: Scene) -> None:
    """`label` finds these faults while it hashes the videos, which is too slow to do at every change."""
    marks = [("An example", one.recording, one.frame, one.prompt) for _, one in scene.examples]
    marks += [("A code", code.recording, code.frame, (code.x, code.y)) for code in scene.coded]
    for what, path, frame_index, pixels in marks:
        try:
            frame_count, width, height = _video_extent(path)
        except InputError as error:
            raise InputError(f"{what} cannot be used. {error}") from None
        if frame_index >= frame_count or pixels[0] >= width or pixels[1] >= height or min(pixels[-2:]) < 0:
            raise InputError(
                f"{what}, at {list(pixels)} on frame {frame_index}, lies outside the video of {path}, "
                f"which has {frame_count} frames of {width}x{height}"
            )


@lru_cache(maxsize=1024)
def _video_extent(path: Path) -> tuple[int, int, int]:
    video = open_recording(path).require_video()
    return video.frame_count, *video.size_px
