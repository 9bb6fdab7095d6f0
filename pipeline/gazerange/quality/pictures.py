"""Looking into the video for filler and damage, without decoding all of a long one."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gazerange.display import counted
from gazerange.recordings.decoding import keyframes_at
from gazerange.recordings.filler import is_filler_frame
from gazerange.recordings.recording import Recording
from gazerange.recordings.streams import runs_of
from gazerange.recordings.video import Video
from gazerange.recordings.video_index import Packets
from gazerange.times import NS_PER_MS

SHORT_VIDEO_FRAMES = 450
MAX_DECODED = 12
MAX_REORDERING = 16  # frames, in H.264
MAX_STRETCHES_LISTED = 20
# A frame that repeats the one before is stored in almost nothing, and a flat picture in very little.
REPEAT_BYTES, REPEAT_BYTES_PER_PIXEL = 40, 1 / 10_000
PLAIN_BYTES, PLAIN_BYTES_PER_PIXEL = 1_000, 1 / 200
CLOUD_FILLER_INTERVAL_NS = 50 * NS_PER_MS


class Pictures(NamedTuple):
    filler_frames: int | None
    is_exact: bool  # every frame was decoded
    undecodable: list[int]  # of the frames that were tried


def look_at_pictures(recording: Recording, every_frame: bool) -> Pictures:
    """Raises InputError if the video is largely corrupt."""
    if (video := recording.video) is None:
        padded = np.diff(recording.frame_times_ns) == CLOUD_FILLER_INTERVAL_NS
        is_cloud = recording.format.endswith("-cloud")
        return Pictures(int(padded.sum()) + len(runs_of(padded)) if is_cloud else None, False, [])
    if every_frame or video.frame_count <= SHORT_VIDEO_FRAMES:
        filler_frames, undecodable = 0, []
        for frame_index, frame in video.decoded_or_none(range(video.frame_count)):
            if frame is None:
                undecodable.append(frame_index)
            else:
                filler_frames += is_filler_frame(frame)
        return Pictures(filler_frames, True, undecodable)
    tried = video.decoded_or_none(_suspects(video))
    undecodable = [frame_index for frame_index, frame in tried if frame is None]
    return Pictures(sum(map(_estimate, video.paths, video.packets)), False, undecodable)


def damage_warning(pictures: Pictures) -> str:
    frames = np.array(pictures.undecodable)
    stretches = np.split(frames, np.flatnonzero(np.diff(frames) > 1) + 1)
    listed = [f"{each[0]} to {each[-1]}" if len(each) > 1 else str(each[0]) for each in stretches]
    if len(listed) > MAX_STRETCHES_LISTED:
        listed[MAX_STRETCHES_LISTED:] = ["and others"]
    warning = f"{counted(len(frames), 'frame')} cannot be decoded, and will be no_video: {', '.join(listed)}."
    return warning if pictures.is_exact else f"At least {warning} --every-frame finds them all."


def _suspects(video: Video) -> Iterator[int]:
    """The frames around those that failed the spot check, which knows only their places in the file."""
    for first, part in zip(video.first_frames, video.packets, strict=True):
        for position in part.malformed:
            around = range(max(position - MAX_REORDERING, 0), min(position + MAX_REORDERING, len(part.times)))
            yield from (first + frame_index for frame_index in around)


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
    keyframes = keyframes_at(path, part.times[starts[is_plain][firsts]])
    is_flat = [frame is not None and is_filler_frame(frame) for frame in keyframes]
    return int(lengths[is_plain & np.isin(sizes, plain_sizes[is_flat])].sum())
