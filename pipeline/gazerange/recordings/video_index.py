"""What is in a video file, found without decoding it."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from av.container import InputContainer

from gazerange.arrays import Bools, Ints
from gazerange.errors import InputError

MAX_SIDE_PX = 4096
MAX_FRAMES = 2_000_000
SPOT_CHECKS = 100
MAX_MALFORMED_SHARE = 0.1
FORMATS_IN_DECODING_ORDER = ("avi", "asf")  # ASF is WMV's container
# A playlist named .mp4 would otherwise make FFmpeg open other files and addresses.
OPEN_OPTIONS = {
    "format_whitelist": "mov,matroska,avi,asf",
    "max_pixels": str(MAX_SIDE_PX**2),
    "skip_frame": "all",  # opening would decode a frame only to learn what the header says
}
# PyAV 18, the last for Python 3.11, fails on a tag that is not UTF-8 unless told. 19 has no such argument.
LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}


class Packets(NamedTuple):
    """One for each frame shown. Where frames are stored out of order, the times are only near theirs."""

    times: Ints  # in the stream's time base
    sizes_bytes: Ints
    is_keyframe: Bools
    has_exact_times: bool
    time_base_s: float
    size_px: tuple[int, int]
    is_in_decoding_order: bool  # the file has no presentation times, and `times` are decoding times
    malformed: list[int]  # the frames, of those spot-checked, that do not start as a frame should


@contextmanager
def open_video(path: Path) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    try:
        container = av.open(str(path.absolute()), options=OPEN_OPTIONS, **LENIENT_TAGS)
    except (FileNotFoundError, PermissionError) as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except av.FFmpegError:
        raise InputError(
            f"{path}: not a readable video. It may be truncated or corrupt: copy it again."
        ) from None
    with container:
        if not container.streams.video or container.streams.video[0].codec_context is None:
            raise InputError(f"{path}: has no video that can be decoded.")
        yield container, container.streams.video[0]


def prepare_decoder(stream: av.VideoStream, threads: int) -> None:
    decoder = stream.codec_context
    decoder.thread_type, decoder.thread_count = "AUTO", threads
    decoder.options = {"max_pixels": str(MAX_SIDE_PX**2)}


def read_packets(path: Path, exact_times: bool = False) -> Packets:
    """From an MP4's own table, which takes milliseconds. Otherwise the whole file has to be read."""
    with open_video(path) as (container, stream):
        _check_limits(path, stream)
        entries = stream.index_entries
        has_table = "mp4" in container.format.name and 0 < stream.frames == len(entries)
        if len(entries) and entries[-1].pos + entries[-1].size > path.stat().st_size:
            raise InputError(f"{path}: the video is truncated: its last frames are missing. Copy it again.")
        malformed = _spot_check(path, stream) if has_table else []
        is_exact = has_table and _is_in_order(container, stream)
        if has_table and (is_exact or not exact_times):
            rows = [
                (entry.timestamp, entry.size, entry.is_keyframe) for entry in entries if not entry.is_discard
            ]
        else:
            rows, is_exact = _demuxed(path), True
        if not rows:
            raise InputError(f"{path}: the video has no frames. Copy it again.")
        times, sizes, keys = np.fromiter(chain.from_iterable(rows), np.int64).reshape(-1, 3).T
        return Packets(
            times,
            sizes,
            is_keyframe=keys > 0,
            has_exact_times=is_exact,
            time_base_s=float(stream.time_base or 0),
            size_px=(stream.codec_context.width, stream.codec_context.height),
            is_in_decoding_order=container.format.name in FORMATS_IN_DECODING_ORDER,
            malformed=malformed,
        )


def with_exact_times(path: Path, packets: Packets) -> Packets:
    if packets.has_exact_times:
        return packets
    exact = read_packets(path, exact_times=True)
    if (listed := len(packets.times)) != len(exact.times):
        raise InputError(f"{path}: lists {listed} frames but holds {len(exact.times)}. It is damaged.")
    return exact


def evenly_spread(length: int, count: int) -> Ints:
    """Up to `count` different positions in a sequence, from its first to its last."""
    return np.linspace(0, length - 1, min(length, count)).round().astype(np.int64)


def _check_limits(path: Path, stream: av.VideoStream) -> None:
    # The decoder reports no size for a picture over `max_pixels`.
    width, height = stream.codec_context.width, stream.codec_context.height
    if not 0 < max(width, height) <= MAX_SIDE_PX:
        size = f"{width}x{height}" if width else "damaged or too large"
        raise InputError(f"{path}: the picture is {size}, and the limit is {MAX_SIDE_PX} pixels a side.")
    if stream.frames > MAX_FRAMES:
        raise InputError(f"{path}: has {stream.frames:,} frames, and the limit is {MAX_FRAMES:,}.")


def _spot_check(path: Path, stream: av.VideoStream) -> list[int]:
    """An H.264 frame starts with a length. Stretches that a copy left zeroed or scrambled have none."""
    header = stream.codec_context.extradata or b""
    if stream.codec_context.name != "h264" or len(header) < 5 or header[0] != 1:
        return []
    entries, length_bytes = stream.index_entries, (header[4] & 3) + 1
    positions, malformed = evenly_spread(len(entries), SPOT_CHECKS).tolist(), []
    with path.open("rb", buffering=0) as file:
        for position in positions:
            file.seek((entry := entries[position]).pos)
            if entry.size and not 0 < int.from_bytes(file.read(length_bytes)) <= entry.size:
                malformed.append(position)
    if len(malformed) > max(1, MAX_MALFORMED_SHARE * len(positions)):
        raise InputError(
            f"{path}: about {len(malformed) / len(positions):.0%} of the video is corrupt, from around "
            f"frame {malformed[0]}. Copy it again."
        )
    return malformed


def _is_in_order(container: InputContainer, stream: av.VideoStream) -> bool:
    """The table lists decoding times, which are the presentation times unless there are B-frames."""
    if stream.codec_context.has_b_frames:
        return False
    try:
        first = zip(range(16), container.demux(stream), strict=False)
        return all(packet.pts == packet.dts for _, packet in first)
    except av.FFmpegError:
        return False


def _demuxed(path: Path) -> list[tuple[int, int, bool]]:
    rows, is_cut_short = [], False
    with open_video(path) as (container, stream):
        by_decoding_time = container.format.name in FORMATS_IN_DECODING_ORDER
        try:
            for packet in container.demux(stream):
                time = packet.dts if by_decoding_time else packet.pts
                if time is not None and not packet.is_discard:
                    rows.append((time, packet.size, packet.is_keyframe))
                    is_cut_short = packet.is_corrupt
        except av.FFmpegError:
            is_cut_short = True
    if is_cut_short:
        raise InputError(f"{path}: the video is truncated or corrupt. Copy it again.")
    return sorted(rows)
