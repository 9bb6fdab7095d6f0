"""Writing variable-rate H.264."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from gazerange.arrays import Image, Ints
from gazerange.files import atomic_path
from gazerange.recordings.rotation import UPRIGHT, Rotation
from gazerange.times import NS_PER_S

TICKS_PER_S = 90_000
ENCODER = {"preset": "veryfast", "crf": "20", "g": "30"}


def write_video(
    path: Path,
    frames: Iterable[Image],
    frame_times_ns: Ints,
    preset: str = ENCODER["preset"],
    rotation: Rotation = UPRIGHT,
) -> None:
    """Write one RGB frame for each time. Only the times' differences reach the file.

    An odd side gains a pixel at the right or the bottom, so that every other pixel keeps its place.
    """
    time_base = Fraction(1, TICKS_PER_S)
    with atomic_path(path) as scratch, av.open(str(scratch), "w") as container:
        stream = container.add_stream("libx264", rate=30, options=ENCODER | {"preset": preset})
        encoder = stream.codec_context
        stream.time_base = encoder.time_base = time_base
        encoder.pix_fmt, encoder.thread_type = "yuv420p", "AUTO"
        if rotation != UPRIGHT:
            # PyAV mirrors after it turns, which reverses the turn.
            anticlockwise_deg = rotation.clockwise_deg if rotation.is_mirrored else -rotation.clockwise_deg
            stream.set_display_rotation(anticlockwise_deg, vflip=rotation.is_mirrored)
        pts = -1
        for image, time_ns in zip(frames, frame_times_ns - frame_times_ns[0], strict=True):
            even = _with_even_sides(image)
            if pts < 0:
                encoder.height, encoder.width = even.shape[:2]
            pts = max(pts + 1, int(time_ns) * TICKS_PER_S // NS_PER_S)
            frame = av.VideoFrame.from_ndarray(cv2.cvtColor(even, cv2.COLOR_RGB2YUV_I420), format="yuv420p")
            frame.pts, frame.time_base = pts, time_base
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def _with_even_sides(image: Image) -> Image:
    """H.264 that every player accepts has even sides."""
    below, right = image.shape[0] % 2, image.shape[1] % 2
    return np.pad(image, ((0, below), (0, right), (0, 0)), mode="edge") if below or right else image
