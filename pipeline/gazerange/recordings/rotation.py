"""A video's rotation tag, by which players turn or mirror the picture. Frames here are never turned."""

from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.sidedata.sidedata import Type

from gazerange.arrays import Floats
from gazerange.recordings.video_index import open_video, prepare_decoder

MAX_KEYFRAMES_TRIED = 10


class Rotation(NamedTuple):
    clockwise_deg: int = 0
    is_mirrored: bool = False  # top to bottom, before it is turned

    def __str__(self) -> str:
        turn = f"turn it by {self.clockwise_deg} degrees clockwise"
        if not self.is_mirrored:
            return turn
        return f"mirror it and {turn}" if self.clockwise_deg else "mirror it"

    def displayed_size_px(self, stored_size_px: tuple[int, int]) -> tuple[int, int]:
        width, height = stored_size_px
        return (height, width) if self.clockwise_deg % 180 else (width, height)

    def to_stored_px(self, displayed_px: Floats, stored_size_px: tuple[int, int]) -> Floats:
        """Where N x 2 points of the displayed picture lie in the stored one. For right angles only."""
        x_px, y_px = (displayed_px - np.divide(self.displayed_size_px(stored_size_px), 2)).T
        for _ in range(self.clockwise_deg // 90):
            x_px, y_px = y_px, -x_px
        if self.is_mirrored:
            y_px = -y_px
        return np.column_stack([x_px, y_px]) + np.divide(stored_size_px, 2)


UPRIGHT = Rotation()


def read_rotation(path: Path) -> Rotation:
    """PyAV 18 shows the tag only on decoded frames."""
    with open_video(path) as (container, stream), suppress(av.FFmpegError):
        prepare_decoder(stream, threads=1)
        keyframes = (packet for packet in container.demux(stream) if packet.is_keyframe)
        for packet in islice(keyframes, MAX_KEYFRAMES_TRIED):
            with suppress(av.FFmpegError):
                for frame in [*stream.decode(packet), *stream.decode(None)]:
                    return _rotation_of(frame)
            stream.codec_context.flush_buffers()
    return UPRIGHT


def _rotation_of(frame: av.VideoFrame) -> Rotation:
    tag = frame.side_data.get(Type.DISPLAYMATRIX)
    if tag is None:
        return UPRIGHT
    # The rows are where the stored picture's x and y axes point on the screen.
    x_axis, y_axis = np.frombuffer(bytes(tag), np.int32).reshape(3, 3)[:2, :2].astype(float)
    clockwise_deg = round(np.degrees(np.arctan2(x_axis[1], x_axis[0]))) % 360
    return Rotation(clockwise_deg, is_mirrored=bool(np.linalg.det([x_axis, y_axis]) < 0))
