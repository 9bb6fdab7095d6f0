"""Looking into the video for filler, without decoding all of a long one."""

from pathlib import Path
from typing import NamedTuple

import av
import numpy as np

from gazerange.recordings.filler import is_filler
from gazerange.recordings.recording import Recording
from gazerange.recordings.streams import runs_of
from gazerange.recordings.video import keyframes_at
from gazerange.recordings.video_index import Packets
from gazerange.times import NS_PER_MS

SHORT_VIDEO_FRAMES = 450
MAX_DECODED = 12
# A frame that repeats the one before is stored in almost nothing, and a flat picture in very little.
REPEAT_BYTES, REPEAT_BYTES_PER_PIXEL = 40, 1 / 10_000
PLAIN_BYTES, PLAIN_BYTES_PER_PIXEL = 1_000, 1 / 200
CLOUD_FILLER_INTERVAL_NS = 50 * NS_PER_MS


class Filler(NamedTuple):
    frames: int | None
    is_exact: bool  # every frame was decoded


def count_filler(recording: Recording, every_frame: bool) -> Filler:
    """Raises InputError if a frame that it decodes is corrupt."""
    if (video := recording.video) is None:
        padded = np.diff(recording.frame_times_ns) == CLOUD_FILLER_INTERVAL_NS
        is_cloud = recording.format.endswith("-cloud")
        return Filler(int(padded.sum()) + len(runs_of(padded)) if is_cloud else None, False)
    if every_frame or video.frame_count <= SHORT_VIDEO_FRAMES:
        return Filler(sum(_is_filler(frame) for _, frame in video.decoded(range(video.frame_count))), True)
    return Filler(sum(map(_estimate, video.paths, video.packets)), False)


def _estimate(path: Path, part: Packets) -> int:
    """Filler is a small keyframe and its repeats. Of keyframes with one size, only the first is decoded."""
    pixels = part.size_px[0] * part.size_px[1]
    starts = np.flatnonzero(
        part.is_keyframe | (part.sizes_bytes > REPEAT_BYTES + REPEAT_BYTES_PER_PIXEL * pixels)
    )
    lengths, sizes = np.diff(starts, append=len(part.times)), part.sizes_bytes[starts]
    is_plain = (
        part.is_keyframe[starts] & (sizes <= PLAIN_BYTES + PLAIN_BYTES_PER_PIXEL * pixels) & (lengths > 1)
    )
    if not is_plain.any():
        return 0
    plain_sizes, firsts = (each[:MAX_DECODED] for each in np.unique(sizes[is_plain], return_index=True))
    is_flat = [_is_filler(frame) for frame in keyframes_at(path, part.times[starts[is_plain][firsts]])]
    return int(lengths[is_plain & np.isin(sizes, plain_sizes[is_flat])].sum())


def _is_filler(frame: av.VideoFrame) -> bool:
    return is_filler(np.asarray(frame.to_ndarray(width=80, height=60, format="gray"), dtype=np.uint8))
