"""Exact frames from variable-rate video.

Frame i is the one with the i-th presentation time in the file. Every decoded frame is matched to that
list, so models, annotators and tables all mean the same picture. A frame that cannot be decoded is
given as filler.
"""

import logging
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, groupby
from pathlib import Path

import av
import numpy as np

from gazerange.arrays import Image, Ints
from gazerange.errors import InputError
from gazerange.recordings.decoding import Decoded, decode, keyframes_at
from gazerange.recordings.filler import FILLER_GREY
from gazerange.recordings.frame_order import FrameIndex, frame_index_of
from gazerange.recordings.rotation import Rotation, read_rotation
from gazerange.recordings.video_index import Packets, evenly_spread, read_packets, with_exact_times
from gazerange.times import NS_PER_S

KEYFRAMES_TRIED = 20

log = logging.getLogger(__name__)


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
    def _exact_packets(self) -> tuple[Packets, ...]:
        return tuple(map(with_exact_times, self.paths, self.packets))

    @cached_property
    def parts(self) -> tuple[FrameIndex, ...]:
        return tuple(map(frame_index_of, self.paths, self._exact_packets))

    @cached_property
    def rotations(self) -> tuple[Rotation, ...]:
        return tuple(map(read_rotation, self.paths))

    @property
    def frame_count(self) -> int:
        return sum(len(part.times) for part in self.packets)

    @property
    def first_frames(self) -> list[int]:
        """The index of each file's first frame."""
        return list(accumulate((len(part.times) for part in self.packets[:-1]), initial=0))

    @property
    def size_px(self) -> tuple[int, int]:
        """Width and height."""
        return self.packets[0].size_px

    def own_times_ns(self) -> Ints:
        """A single file's presentation times, for trackers that count time by the video."""
        [part] = self._exact_packets
        return np.rint(part.times * (part.time_base_s * NS_PER_S)).astype(np.int64)

    def frame(self, frame_index: int) -> Image:
        [(_, image)] = self.frames([frame_index])
        return image

    def frames(self, frame_indices: Iterable[int]) -> Iterator[tuple[int, Image]]:
        """Stream the wanted frames as RGB, once each and in ascending order."""
        for frame_index, frame in self.decoded(frame_indices):
            yield frame_index, np.asarray(frame.to_ndarray(format="rgb24"), dtype=np.uint8)

    def decoded(self, frame_indices: Iterable[int]) -> Iterator[tuple[int, av.VideoFrame]]:
        """Like `frames`, but unconverted, for callers that want them smaller or grey."""
        filler = None
        for frame_index, frame in self.decoded_or_none(frame_indices):
            if frame is not None:
                yield frame_index, frame
                continue
            if filler is None:
                log.warning(
                    "%s: some frames cannot be decoded, and count as no_video. "
                    "`gazerange check --every-frame` lists them.",
                    self.paths[0] if len(self.paths) == 1 else self.paths[0].parent,
                )
                filler = np.full((*self.size_px[::-1], 3), FILLER_GREY, np.uint8)
            yield frame_index, av.VideoFrame.from_ndarray(filler, format="rgb24")

    def decoded_or_none(self, frame_indices: Iterable[int]) -> Iterator[Decoded]:
        """Like `decoded`, with None in place of filler for a frame that cannot be decoded."""
        wanted = sorted({int(frame_index) for frame_index in frame_indices})
        if wanted and not 0 <= wanted[0] <= wanted[-1] < self.frame_count:
            absent = wanted[0] if wanted[0] < 0 else wanted[-1]
            raise InputError(f"{self.paths[0]}: no frame {absent}; it has {self.frame_count}, from 0")
        firsts = self.first_frames
        for part, group in groupby(wanted, lambda index: bisect_right(firsts, index) - 1):
            path, is_damaged = self.paths[part], False
            in_part = [frame_index - firsts[part] for frame_index in group]
            for frame_index, frame in decode(path, self.parts[part], in_part):
                if frame is None and not is_damaged:
                    is_damaged = True
                    _refuse_if_largely_corrupt(path, self.packets[part])
                yield frame_index + firsts[part], frame


def _refuse_if_largely_corrupt(path: Path, packets: Packets) -> None:
    """Keyframes are tried because each decodes alone."""
    times = packets.times[packets.is_keyframe]
    tried = times[evenly_spread(len(times), KEYFRAMES_TRIED)]
    failed = sum(frame is None for frame in keyframes_at(path, tried))
    if failed > len(tried) / 2:
        raise InputError(f"{path}: most of the video cannot be decoded. It is corrupt: copy it again.")
