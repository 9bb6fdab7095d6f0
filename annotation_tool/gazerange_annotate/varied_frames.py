"""Choosing a few frames that between them show most of what a recording holds."""

import av
import cv2
import numpy as np

from gazerange.arrays import Image
from gazerange.recordings.filler import is_filler
from gazerange.recordings.video import Video

OFFERED = 10
CANDIDATES = 48
SHARPEST_SHARE = 0.75  # blurred frames look unlike the rest, and make poor examples


def thumbnail(frame: av.VideoFrame) -> Image:
    return np.asarray(frame.to_ndarray(width=160, height=120, format="rgb24"), dtype=np.uint8)


def shows_nothing(small: Image) -> bool:
    return is_filler(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY))


def varied_frames(video: Video) -> list[int]:
    """Each pick is the sharp candidate least like those picked before it."""
    decoded = ((index, thumbnail(frame)) for index, frame in video.decoded(_candidates(video)))
    real = {index: small for index, small in decoded if not shows_nothing(small)}
    if len(real) <= OFFERED:
        return list(real)
    by_sharpness = sorted(real, key=lambda index: -cv2.Laplacian(real[index], cv2.CV_32F).var())
    sharp = by_sharpness[: max(OFFERED, round(len(real) * SHARPEST_SHARE))]
    looks = np.array(
        [cv2.resize(real[index], (8, 6), interpolation=cv2.INTER_AREA).ravel() for index in sharp]
    )
    unlike = np.abs(looks[:, None].astype(float) - looks[None]).mean(axis=2)
    picked = [0]
    while len(picked) < OFFERED:
        novelty = unlike[picked].min(axis=0)
        novelty[picked] = -1
        picked.append(int(novelty.argmax()))
    return sorted(sharp[pick] for pick in picked)


def _candidates(video: Video) -> list[int]:
    """Spread evenly, over the frames that decode on their own if there are enough of those."""
    firsts = np.cumsum([0, *(len(part.pts) for part in video.parts)])
    quick = np.concatenate(
        [part.seek_points + first for part, first in zip(video.parts, firsts, strict=False)]
    )
    pool = quick if len(quick) >= CANDIDATES else np.arange(video.frame_count)
    return pool[np.linspace(0, len(pool) - 1, CANDIDATES).astype(int)].tolist()
