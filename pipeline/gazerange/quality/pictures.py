"""Looking into the video for filler and damage, without decoding all of a long one."""

from typing import NamedTuple

import av
import numpy as np

from gazerange.arrays import Ints
from gazerange.recordings.filler import is_filler
from gazerange.recordings.recording import Recording
from gazerange.recordings.streams import runs_of
from gazerange.recordings.video import Video, frames_near
from gazerange.recordings.video_index import Packets
from gazerange.times import NS_PER_MS

SHORT_VIDEO_FRAMES = 450
SPOT_CHECKS = 3
MAX_FILLER_STRETCHES = 8
# A frame that repeats the one before is stored in almost nothing.
REPEAT_BYTES, REPEAT_BYTES_PER_PIXEL = 40, 1 / 10_000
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
    return Filler(_estimate(video), False)


def _estimate(video: Video) -> int:
    """Decodes one frame of each stretch that could be filler, and a few keyframes to see that they can be."""
    count = 0
    for path, part in zip(video.paths, video.packets, strict=True):
        stretches = _repeating_stretches(part)
        keyframes = np.flatnonzero(part.is_keyframe)
        spots = (
            keyframes[np.linspace(0, len(keyframes) - 1, SPOT_CHECKS + 1).astype(int)[1:]]
            if len(keyframes)
            else []
        )
        probes = [*stretches.mean(axis=1).astype(int), *spots]
        flat = [_is_filler(frame) for frame in frames_near(path, part.times[probes])]
        count += sum(
            int(end - start) for (start, end), is_flat in zip(stretches, flat, strict=False) if is_flat
        )
    return count


def _repeating_stretches(part: Packets) -> Ints:
    """The longest stretches of one unchanging picture."""
    repeats = part.sizes_bytes <= REPEAT_BYTES + REPEAT_BYTES_PER_PIXEL * part.size_px[0] * part.size_px[1]
    # The frame before a repeat is the picture itself.
    stretches = runs_of(repeats | np.append(repeats[1:], False))
    return stretches[np.argsort(stretches[:, 0] - stretches[:, 1])[:MAX_FILLER_STRETCHES]]


def _is_filler(frame: av.VideoFrame) -> bool:
    return is_filler(np.asarray(frame.to_ndarray(width=80, height=60, format="gray"), dtype=np.uint8))
