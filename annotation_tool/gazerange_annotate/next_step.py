"""What follows teaching: the `label` command to run, and whether it will accept the scene."""

import re
import shlex
import sys
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path, PurePath

from gazerange.arguments import as_list
from gazerange.errors import InputError
from gazerange.outputs import refuse_inside_recording
from gazerange.recordings.discovery import Paths, open_recording
from gazerange.recordings.recording import Recording
from gazerange.scenes.editing import SceneFile
from gazerange.sources.appearance.taught_videos import taught_recordings
from gazerange.sources.choice import models_for


@lru_cache(maxsize=256)
def _opened(path: Path) -> Recording:
    """Kept, since the scene is checked at every change; without its gaze, which is large and not needed."""
    recording = open_recording(path)
    return replace(recording, gaze=recording.gaze[:0].copy())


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
        taught_recordings(scene, _opened)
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
