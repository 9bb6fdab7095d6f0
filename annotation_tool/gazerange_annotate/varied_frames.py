"""Choosing a few frames that between them show most of what a recording holds."""

import av
import cv2
import numpy as np

from gazerange.arrays import Image
from gazerange.recordings.filler import is_filler_frame
from gazerange.recordings.video import Video

OFFERED = 10
CANDIDATES = 48


def thumbnail(frame: av.VideoFrame) -> Image:
    return np.asarray(frame.to_ndarray(width=160, height=120, format="rgb24"), dtype=np.uint8)


def varied_frames(video: Video) -> list[int]:
    """Group the candidates around those least like each other, and offer the sharpest of each group."""
    decoded = video.decoded(_candidates(video))
    real = {index: thumbnail(frame) for index, frame in decoded if not is_filler_frame(frame)}
    if len(real) <= OFFERED:
        return list(real)
    looks = np.array(
        [cv2.resize(small, (8, 6), interpolation=cv2.INTER_AREA).ravel() for small in real.values()]
    )
    unlike = np.abs(looks[:, None].astype(float) - looks[None]).mean(axis=2)
    np.fill_diagonal(unlike, -1)  # so that a centre is picked once, and stays in its own group
    centres = [0]
    while len(centres) < OFFERED:
        centres.append(int(unlike[centres].min(axis=0).argmax()))
    groups = unlike[centres].argmin(axis=0)
    sharpness = {index: cv2.Laplacian(small, cv2.CV_32F).var() for index, small in real.items()}
    members = (np.array(list(real))[groups == group].tolist() for group in range(OFFERED))
    return sorted(max(indices, key=sharpness.__getitem__) for indices in members)


def _candidates(video: Video) -> list[int]:
    """Spread evenly, over the frames that decode on their own if there are enough of those."""
    firsts = np.cumsum([0, *(len(part.pts) for part in video.parts)])
    quick = np.concatenate(
        [part.seek_points + first for part, first in zip(video.parts, firsts, strict=False)]
    )
    pool = quick if len(quick) >= CANDIDATES else np.arange(video.frame_count)
    return pool[np.linspace(0, len(pool) - 1, CANDIDATES).astype(int)].tolist()
