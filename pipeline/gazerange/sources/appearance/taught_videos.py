"""The recordings that a scene's examples and codes come from."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from gazerange.cache import Cache
from gazerange.camera import Camera
from gazerange.detections import Box, Point
from gazerange.errors import InputError
from gazerange.inference.task import HashedVideo
from gazerange.recordings.discovery import open_recording
from gazerange.recordings.recording import Recording
from gazerange.scenes.scene import Scene


class TaughtVideo(NamedTuple):
    video: HashedVideo
    camera: Camera | None


def taught_videos(scene: Scene, cache: Cache) -> dict[Path, TaughtVideo]:
    return {
        path: TaughtVideo(HashedVideo.of(recording.require_video(), cache), recording.camera)
        for path, recording in taught_recordings(scene).items()
    }


def taught_recordings(
    scene: Scene, opened: Callable[[Path], Recording] = open_recording
) -> dict[Path, Recording]:
    """By path, having checked that each example and code lies in its video."""
    marks: list[tuple[str, Path, int, Point | Box]] = []
    for name, example in scene.examples:
        what = f"An example of '{name}'" if name else "A counter-example"
        marks.append((what, example.recording, example.frame, example.prompt))
    for code in scene.coded:
        marks.append((f"A code of '{code.label}'", code.recording, code.frame, (code.x, code.y)))

    recordings: dict[Path, Recording] = {}
    for what, path, frame_index, pixels in marks:
        try:
            if path not in recordings:
                recordings[path] = opened(path)
            video = recordings[path].require_video()
        except InputError as error:
            raise InputError(f"{what} cannot be used. {error}") from None
        (width, height), (x, y, *_) = video.size_px, pixels
        if frame_index >= video.frame_count:
            raise InputError(f"{what} is on frame {frame_index}, but {path} has {video.frame_count}")
        if x >= width or y >= height or min(pixels[-2:]) < 0:
            raise InputError(f"{what}, {list(pixels)}, lies outside the {width}x{height} picture")
    return recordings
