"""Small pictures of frames, and telling the flat grey ones that stand in for missing video from real ones."""

import threading
from functools import lru_cache

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from gazerange.arrays import Image

# Compression leaves a flat picture within a level or so. Even a blank wall has more shading than that.
MAX_SPREAD = 2
FILLER_GREY = 100  # as in Pupil Cloud's videos
SMALL_WIDTH_PX = 320


def is_filler(grey: Image) -> bool:
    """Whether a small grey picture is flat. A dark or plain scene is not: it has shading or noise."""
    return bool(int(grey.max()) - int(grey.min()) <= MAX_SPREAD and np.std(grey) < 0.6)


def is_filler_frame(frame: av.VideoFrame) -> bool:
    if frame.format.name in ("yuv420p", "yuvj420p"):
        # A few pixels settle nearly every real frame, at a fraction of the cost of shrinking it.
        plane = frame.planes[0]
        rows = np.frombuffer(plane, np.uint8).reshape(-1, plane.line_size)  # type: ignore[call-overload]
        if rows[: frame.height : 32, : frame.width : 32].std() > 3 * MAX_SPREAD:
            return False
    return is_filler(small_grey(frame))


def small_grey(frame: av.VideoFrame) -> Image:
    return resized(frame, SMALL_WIDTH_PX, "gray")


def small_grey_of(image_rgb: Image) -> Image:
    height_px = max(round(image_rgb.shape[0] * SMALL_WIDTH_PX / image_rgb.shape[1]), 1)
    grey = cv2.cvtColor(image_rgb, cv2.COLOR_RGB2GRAY)
    return cv2.resize(grey, (SMALL_WIDTH_PX, height_px), interpolation=cv2.INTER_AREA)


def resized(frame: av.VideoFrame, width_px: int, pixel_format: str) -> Image:
    height_px = max(round(frame.height * width_px / frame.width), 1)
    reformatter = _reformatter(threading.get_ident(), pixel_format)
    small = reformatter.reformat(frame, width_px, height_px, pixel_format, interpolation="AREA")
    return np.array(small.to_ndarray(), dtype=np.uint8)


@lru_cache(maxsize=16)
def _reformatter(thread: int, pixel_format: str) -> VideoReformatter:
    """Kept, since it is slow to set up, but not shared between threads."""
    return VideoReformatter()
