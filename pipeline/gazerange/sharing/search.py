"""Looking for private things in every frame. Each chunk's result is kept, so a stopped job resumes."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from gazerange.arrays import Image
from gazerange.detections import Detection
from gazerange.models.detectors import Detector, load_detector
from gazerange.models.device import choose_device
from gazerange.models.pin import ModelPin
from gazerange.recordings.filler import is_filler
from gazerange.recordings.video import Video
from gazerange.runner import Runner
from gazerange.store import Store, pack, unpack

CHUNK_FRAMES = 30


@dataclass(frozen=True)
class Search:
    pin: ModelPin
    phrases: tuple[str, ...]
    min_score: float

    def look_at(self, image: Image) -> list[Detection]:
        # Judged at full size, where nothing small can be averaged away.
        if all(is_filler(image[..., channel]) for channel in range(3)):
            return []
        return _detector(self.pin).detect(
            image, self.phrases, min_score=self.min_score, text_threshold=0, keep_doubtful=True
        )


@dataclass(frozen=True)
class Chunk:
    search: Search
    video_paths: tuple[Path, ...]
    video_sha256: str
    frames: range
    store: Store


def search_video(
    video: Video, video_sha256: str, search: Search, store: Store, runner: Runner
) -> Iterator[list[Detection]]:
    """What each frame holds, in order."""
    frames = range(video.frame_count)
    chunks = [
        Chunk(search, video.paths, video_sha256, frames[first : first + CHUNK_FRAMES], store)
        for first in frames[::CHUNK_FRAMES]
    ]
    for packed in runner.map(search_chunk, chunks):
        yield from map(unpack, packed)


def search_chunk(chunk: Chunk) -> list[Any]:
    search, frames = chunk.search, chunk.frames
    key = [
        chunk.video_sha256,
        frames.start,
        frames.stop,
        search.pin.identity,
        search.phrases,
        search.min_score,
    ]
    if (packed := chunk.store.get(key)) is None:
        video = _video(chunk.video_paths, chunk.video_sha256)
        packed = [pack(search.look_at(image)) for _, image in video.frames(frames)]
        chunk.store.put(key, packed)
    return packed


@lru_cache(maxsize=1)
def _detector(pin: ModelPin) -> Detector:
    return load_detector(pin, choose_device(), tuned=True)


@lru_cache(maxsize=1)
def _video(paths: tuple[Path, ...], sha256: str) -> Video:
    """Indexed once in each process, and again if its content changes."""
    return Video(paths)
