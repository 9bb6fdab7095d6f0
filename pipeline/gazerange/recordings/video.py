"""Exact frames from variable-rate video.

Frame i is the one with the i-th presentation time in the file. Every decoded frame is matched to that
list, so models, annotators and tables all mean the same picture.
"""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path

import av
import numpy as np

from gazerange.arrays import Image, Ints
from gazerange.errors import InputError
from gazerange.recordings.rotation import Rotation, read_rotation
from gazerange.recordings.video_index import (
    FrameIndex,
    Packets,
    frame_index_of,
    open_video,
    prepare_decoder,
    read_packets,
)
from gazerange.times import NS_PER_S

# More threads gain little, and each holds frames in memory and decodes ahead of what is wanted.
MAX_DECODER_THREADS = 4


@dataclass(frozen=True)
class Video:
    """One or more files played end to end. It holds no open handle, so it can be sent to a worker."""

    paths: tuple[Path, ...]

    @cached_property
    def packets(self) -> tuple[Packets, ...]:
        packets = tuple(read_packets(path) for path in self.paths)
        for path, part in zip(self.paths, packets, strict=True):
            if part.size_px != packets[0].size_px:
                raise InputError(f"{path}: its picture differs in size from that of {self.paths[0].name}.")
        return packets

    @cached_property
    def parts(self) -> tuple[FrameIndex, ...]:
        return tuple(map(frame_index_of, self.paths, self.packets))

    @cached_property
    def rotations(self) -> tuple[Rotation, ...]:
        return tuple(map(read_rotation, self.paths))

    @property
    def frame_count(self) -> int:
        return sum(len(part.times) for part in self.packets)

    @property
    def size_px(self) -> tuple[int, int]:
        """Width and height."""
        return self.packets[0].size_px

    def own_times_ns(self) -> Ints:
        """A single file's presentation times, for trackers that count time by the video."""
        [part] = self.parts
        return np.rint(part.pts * (part.time_base_s * NS_PER_S)).astype(np.int64)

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


def keyframes_at(path: Path, times: Iterable[int]) -> Iterator[av.VideoFrame]:
    """The keyframes with these `Packets.times`. Unlike `Video`, it needs no exact index."""
    with open_video(path) as (container, stream):
        prepare_decoder(stream, threads=1)
        for time in times:
            try:
                container.seek(int(time), stream=stream)
                packet = next(each for each in container.demux(stream) if not each.size or _is_at(each, time))
                frames = [*stream.decode(packet), *stream.decode(None)]
            except av.FFmpegError:
                frames = []
            if not frames or frames[0].is_corrupt:
                raise _damaged(path, f"the frame at {float(time * (stream.time_base or 0)):.1f} s")
            yield frames[0]


def _is_at(packet: av.Packet, time: int) -> bool:
    return packet.is_keyframe and packet.pts is not None and packet.pts >= time


def _damaged(path: Path, frame: str) -> InputError:
    return InputError(f"{path}: {frame} cannot be decoded. The video is corrupt: copy it again.")


def _decode(path: Path, index: FrameIndex, wanted: list[int]) -> Iterator[tuple[int, av.VideoFrame]]:
    with open_video(path) as (container, stream):
        prepare_decoder(stream, min(os.cpu_count() or 1, MAX_DECODER_THREADS))
        frames, position = container.decode(stream), 0
        for frame_index in wanted:
            seek_point = int(index.seek_points[np.searchsorted(index.seek_points, frame_index, "right") - 1])
            try:
                if seek_point > position:
                    container.seek(int(index.pts[seek_point]), stream=stream)
                    frames, position = container.decode(stream), seek_point
                # FFmpeg paints over damage and flags only that frame, so those on the way are checked too.
                while position <= frame_index:
                    pts = index.pts[position]
                    frame = next(
                        (frame for frame in frames if frame.pts is not None and frame.pts >= pts), None
                    )
                    if frame is None or frame.pts != pts or frame.is_corrupt:
                        raise _damaged(path, f"frame {position}")
                    position += 1
            except av.FFmpegError:
                raise _damaged(path, f"frame {position}") from None
            assert frame is not None
            yield frame_index, frame
