"""Which packet of a video file holds which frame.

MP4 and Matroska store when each frame is shown. AVI and WMV store only when it is decoded, which with
B-frames is another order.
"""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.container import InputContainer

from gazerange.arrays import Bools, Ints
from gazerange.recordings.video_index import Packets, open_video, prepare_decoder

H264_HEADER_BYTES = 512  # ample for what precedes the picture data in a frame that is not a keyframe
MPEG4_FRAME_START = b"\x00\x00\x01\xb6"


class FrameIndex(NamedTuple):
    pts: Ints  # sorted presentation times, in the stream's time base
    seek_points: Ints  # indices of the frames at which decoding can start
    is_misplaced: Bools  # for each frame, whether damage hides which packet holds it
    frame_of_packet: Ints | None = None  # in AVI and WMV, where the packets' decoding times are `pts`

    def frame_in(self, packet: av.Packet) -> int | None:
        """None for a packet that is never shown."""
        time = packet.pts if self.frame_of_packet is None else packet.dts
        if time is None or packet.is_discard:
            return None
        position = int(np.searchsorted(self.pts, time))
        if position == len(self.pts) or self.pts[position] != time:
            return None
        return position if self.frame_of_packet is None else int(self.frame_of_packet[position])

    def seek_time(self, frame_index: int) -> int:
        if self.frame_of_packet is None:
            return int(self.pts[frame_index])
        return int(self.pts[np.argmax(self.frame_of_packet == frame_index)])

    def seek_point_of(self, frame_index: int) -> int:
        return int(self.seek_points[np.searchsorted(self.seek_points, frame_index, "right") - 1])


def frame_index_of(path: Path, packets: Packets) -> FrameIndex:
    """`packets` must have exact times."""
    keyframes = np.flatnonzero(packets.is_keyframe)
    if not packets.is_in_decoding_order:
        return FrameIndex(packets.times, np.union1d([0], keyframes), np.zeros(len(packets.times), bool))
    frame_of_packet, is_misplaced = _placed(_packets_as_shown(path), keyframes, len(packets.times))
    seek_points = np.union1d([0], frame_of_packet[keyframes])
    return FrameIndex(packets.times, seek_points, is_misplaced, frame_of_packet)


def _placed(shown: Ints, keyframes: Ints, count: int) -> tuple[Ints, Bools]:
    """Frames change places only between one keyframe's packet and the next."""
    frame_of_packet, is_misplaced = np.arange(count), np.zeros(count, bool)
    if (np.diff(shown) > 0).all():
        return frame_of_packet, is_misplaced
    shown = shown[np.argsort(np.searchsorted(keyframes, shown, "right"), kind="stable")]
    bounds = np.union1d([0, count], keyframes)
    groups = np.split(shown, np.searchsorted(np.sort(shown), bounds[1:-1]))
    for first, end, group in zip(bounds[:-1], bounds[1:], groups, strict=True):
        if len(group) == end - first:
            frame_of_packet[group] = np.arange(first, end)
        else:
            is_misplaced[first:end] = True
    return frame_of_packet, is_misplaced


def _packets_as_shown(path: Path) -> Ints:
    """The packets' positions in the order of their frames. Empty where no frame can change place.

    A packet whose header is damaged is left out.
    """
    with open_video(path) as (container, stream):
        codec = stream.codec_context
        if codec.name == "mpeg4" and codec.has_b_frames:
            return _mpeg4_order(container, stream)
        # An H.264 header need not say that there are B-frames.
        if codec.has_b_frames or codec.name == "h264":
            return _decoders_order(container, stream)
    return np.empty(0, np.int64)


def _mpeg4_order(container: InputContainer, stream: av.VideoStream) -> Ints:
    """FFmpeg works these presentation times out from the frames' headers, without decoding."""
    packets = (packet for packet in container.demux(stream) if packet.dts is not None)
    times = {
        position: np.inf if packet.pts is None else packet.pts
        for position, packet in enumerate(packets)
        if MPEG4_FRAME_START in bytes(packet)
    }
    return np.array(sorted(times, key=times.__getitem__), np.int64)


def _decoders_order(container: InputContainer, stream: av.VideoStream) -> Ints:
    prepare_decoder(stream, threads=1)
    stream.codec_context.options |= {"ec": "0", "skip_loop_filter": "all"}  # the pictures are not used
    is_annex_b = stream.codec_context.name == "h264" and (stream.codec_context.extradata or b"")[:1] != b"\1"
    shown: list[int | None] = []
    packets = (packet for packet in container.demux(stream) if packet.dts is not None)
    for position, whole in enumerate(packets):
        # The order is in the frames' headers, so most of the decoding can be saved.
        is_cut = is_annex_b and not whole.is_keyframe
        packet = av.Packet(bytes(whole)[:H264_HEADER_BYTES]) if is_cut else whole
        packet.pts = position
        with suppress(av.FFmpegError):
            shown += [frame.pts for frame in stream.decode(packet)]
    with suppress(av.FFmpegError):
        shown += [frame.pts for frame in stream.decode(None)]
    return np.array(list(dict.fromkeys(each for each in shown if each is not None)), np.int64)
