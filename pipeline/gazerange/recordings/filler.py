"""Telling the flat grey frames that stand in for missing video from real ones."""

import numpy as np

from gazerange.arrays import Image

# Compression leaves a flat picture within a level or so. Even a blank wall has more shading than that.
MAX_SPREAD = 2
FILLER_GREY = 100  # as in Pupil Cloud's videos


def is_filler(grey: Image) -> bool:
    """Whether a small grey picture is flat. A dark or plain scene is not: it has shading or noise."""
    return bool(int(grey.max()) - int(grey.min()) <= MAX_SPREAD and np.std(grey) < 0.6)
