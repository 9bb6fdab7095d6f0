"""Decoding the frames of one video file, with None in place of those that damage has reached.

FFmpeg paints over damage and flags only the frame that holds it. The frames decoded after it, up to the
next keyframe, may be predicted from it, so they are lost too.
"""

import os
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from gazerange.recordings.frame_order import FrameIndex
from gazerange.recordings.video_index import open_video, prepare_decoder

# More threads gain little, and each holds frames in memory and decodes ahead of what is wanted.
MAX_DECODER_THREADS = 4
# H.264 holds back at most 16 frames to put them in order, and each thread one more.
MAX_DELAY_PACKETS = 48

Decoded = tuple[int, av.VideoFrame | None]


def decode(path: Path, index: FrameIndex, wanted: list[int]) -> Iterator[Decoded]:
    """`wanted` is ascending. Which frames are lost does not depend on which others are wanted."""
    done = 0
    while done < len(wanted):
        threads = min(os.cpu_count() or 1, MAX_DECODER_THREADS)
        for frame_index, frame in _decode_with(threads, path, index, wanted[done:]):
            if frame is None:
                break
            yield frame_index, frame
            done += 1
        else:
            return
        # With threads, an error takes sound frames with it. So the frames up to the next keyframe go to a
        # decoder of their own, with one thread, and those after it to one that never met the damage.
        end = bisect_right(wanted, index.seek_point_of(wanted[done]), key=index.seek_point_of)
        yield from _decode_with(1, path, index, wanted[done:end])
        done = end


def keyframes_at(path: Path, times: Iterable[int]) -> Iterator[av.VideoFrame | None]:
    """The keyframes with these `Packets.times`. Unlike `decode`, it needs no exact index."""
    with open_video(path) as (container, stream):
        prepare_decoder(stream, threads=1)
        for time in times:
            try:
                container.seek(int(time), stream=stream)
                packet = next(each for each in container.demux(stream) if not each.size or _is_at(each, time))
                frames = [*stream.decode(packet), *stream.decode(None)]
            except av.FFmpegError:
                frames = []
            yield frames[0] if frames and not frames[0].is_corrupt else None


def _is_at(packet: av.Packet, time: int) -> bool:
    return packet.is_keyframe and packet.pts is not None and packet.pts >= time


def _decode_with(threads: int, path: Path, index: FrameIndex, wanted: list[int]) -> Iterator[Decoded]:
    with open_video(path) as (container, stream):
        prepare_decoder(stream, threads)
        frames, position = _frames_from(0, container, stream, index), 0
        for frame_index in wanted:
            if (seek_point := index.seek_point_of(frame_index)) > position:
                frames, position = _frames_from(seek_point, container, stream, index), seek_point
            for _ in range(position, frame_index):
                next(frames, None)
            position = frame_index + 1
            yield frame_index, next(frames, None)


def _frames_from(
    first: int, container: InputContainer, stream: av.VideoStream, index: FrameIndex
) -> Iterator[av.VideoFrame | None]:
    """Every frame from a seek point on.

    A B-frame comes out before the frame that it is predicted from, so it waits until that one proves sound.
    """
    unjudged: dict[int, bool] = {}  # in decoding order: whether other frames may be predicted from it
    sound: dict[int, av.VideoFrame] = {}
    damaged_seek_points: set[int] = set()
    position = overdue = first  # the next frame to yield; the first that the decoder may yet give
    for frame_index, packet in _packets_from(first, container, stream, index):
        if frame_index is not None and frame_index >= first:
            unjudged[frame_index] = _may_be_reference(packet, stream)
        for frame in _frames_out(packet, stream):
            shown = int(np.searchsorted(index.pts, frame.pts or 0))
            if shown >= overdue and shown in unjudged:
                overdue = shown + 1
                if not frame.is_corrupt and not index.is_misplaced[shown]:
                    sound[shown] = frame
        if packet is None:
            overdue = len(index.pts)
        elif len(unjudged) > MAX_DELAY_PACKETS:
            overdue = max(overdue, next(iter(unjudged)) + 1)

        while unjudged and (oldest := next(iter(unjudged))) < overdue:
            if unjudged.pop(oldest) and oldest not in sound:
                # The frames shown just before a keyframe can be predicted from it as well.
                damaged_seek_points |= {index.seek_point_of(oldest), index.seek_point_of(max(oldest - 1, 0))}
            if damaged_seek_points and index.seek_point_of(oldest) in damaged_seek_points:
                sound.pop(oldest, None)
        while position < overdue and position not in unjudged:
            yield sound.pop(position, None)
            position += 1


def _packets_from(
    first: int, container: InputContainer, stream: av.VideoStream, index: FrameIndex
) -> Iterator[tuple[int | None, av.Packet | None]]:
    """Each packet with its frame's index and time, and at the end None, which empties the decoder."""
    with suppress(av.FFmpegError):
        if first:
            container.seek(index.seek_time(first), stream=stream)
        has_begun = not first
        for packet in container.demux(stream):
            frame_index = index.frame_in(packet)
            has_begun = has_begun or frame_index == first  # a seek may land early
            if frame_index is not None:
                packet.pts = int(index.pts[frame_index])
            if has_begun and packet.size:
                yield frame_index, packet
    yield None, None


def _frames_out(packet: av.Packet | None, stream: av.VideoStream) -> list[av.VideoFrame]:
    try:
        return stream.decode(packet)
    except av.FFmpegError:
        return []


def _may_be_reference(packet: av.Packet | None, stream: av.VideoStream) -> bool:
    """In H.264, a length or start code followed by 1 begins a slice from which nothing is predicted."""
    if packet is None or stream.codec_context.name != "h264":
        return True
    start = bytes(memoryview(packet)[:5])
    return not (start[:1] == b"\0" and any(start[:4]) and start[4:] == b"\1")
