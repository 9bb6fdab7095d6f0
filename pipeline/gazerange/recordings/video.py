"""Exact frames from variable-rate video.

Frame i is the one with the i-th presentation time in the file. Every decoded frame is matched to that
list, so models, annotators and tables all mean the same picture.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np

from gazerange.arrays import Image, Ints
from gazerange.errors import InputError


class FrameIndex(NamedTuple):
    pts: Ints  # sorted presentation times, in the stream's time base
    seek_points: Ints  # indices of the frames at which decoding can start
    time_base_s: float
    size_px: tuple[int, int]


@dataclass(frozen=True)
class Video:
    """One or more files played end to end. It holds no open handle, so it can be sent to a worker."""

    paths: tuple[Path, ...]

    @cached_property
    def parts(self) -> tuple[FrameIndex, ...]:
        return tuple(_read_index(path) for path in self.paths)

    @property
    def frame_count(self) -> int:
        return sum(len(part.pts) for part in self.parts)

    @property
    def size_px(self) -> tuple[int, int]:
        """Width and height."""
        return self.parts[0].size_px

    def frame(self, frame_index: int) -> Image:
        [(_, image)] = self.frames([frame_index])
        return image

    def frames(self, frame_indices: Iterable[int]) -> Iterator[tuple[int, Image]]:
        """Stream the wanted frames as RGB, once each and in ascending order."""
        for frame_index, frame in self.decoded(frame_indices):
            yield frame_index, np.asarray(frame.to_ndarray(format="rgb24"), dtype=np.uint8)

    def decoded(self, frame_indices: Iterable[int]) -> Iterator[tuple[int, av.VideoFrame]]:
        """Like `frames`, but unconverted, for callers that want them smaller or grey."""
        wanted = sorted({int(frame_index) for frame_index in frame_indices})
        if wanted and not 0 <= wanted[0] <= wanted[-1] < self.frame_count:
            absent = wanted[0] if wanted[0] < 0 else wanted[-1]
            raise InputError(f"{self.paths[0]}: no frame {absent}; it has {self.frame_count}, from 0")
        firsts = np.cumsum([0, *(len(part.pts) for part in self.parts)]).tolist()
        for part, group in groupby(wanted, lambda index: int(np.searchsorted(firsts, index, "right")) - 1):
            in_part = [frame_index - firsts[part] for frame_index in group]
            for frame_index, frame in _decode(self.paths[part], self.parts[part], in_part):
                yield frame_index + firsts[part], frame


def _read_index(path: Path) -> FrameIndex:
    try:
        with av.open(str(path)) as container:
            stream = container.streams.video[0]
            packets = [
                (packet.pts, packet.is_keyframe)
                for packet in container.demux(stream)
                if packet.pts is not None and not packet.is_discard
            ]
            pts, is_seek_point = np.array(sorted(packets), dtype=np.int64).reshape(-1, 2).T
            seek_points = np.union1d([0], np.flatnonzero(is_seek_point))
            return FrameIndex(pts, seek_points, float(stream.time_base or 0), (stream.width, stream.height))
    except (av.FFmpegError, IndexError):
        raise InputError(f"{path}: not a readable video. It may be truncated: copy it again.") from None


def _decode(path: Path, index: FrameIndex, wanted: list[int]) -> Iterator[tuple[int, av.VideoFrame]]:
    with av.open(str(path)) as container:
        stream = container.streams.video[0]
        stream.thread_type = "AUTO"
        frames, position = container.decode(stream), 0
        for frame_index in wanted:
            seek_point = index.seek_points[np.searchsorted(index.seek_points, frame_index, "right") - 1]
            pts = index.pts[frame_index]
            try:
                if seek_point > position:
                    container.seek(int(index.pts[seek_point]), stream=stream)
                    frames = container.decode(stream)
                frame = next((frame for frame in frames if frame.pts is not None and frame.pts >= pts), None)
            except av.FFmpegError:
                frame = None
            if frame is None or frame.pts != pts:
                raise InputError(f"{path}: frame {frame_index} cannot be decoded. The video is damaged.")
            position = frame_index + 1
            yield frame_index, frame
