"""What a rule made of a recording."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from gazerange.detections import Detection
from gazerange.rules.zones import Zones
from gazerange.runs.manifest import Table3


class Verdict(NamedTuple):
    auto: str = ""
    object: str = ""
    score: float = np.nan
    reason: str = ""
    distance_m: float = np.nan


class FrameView(NamedTuple):
    """What a frame's label rests on. Detections are named by scene object."""

    detections: list[Detection]
    zones: Zones | None = None


class Findings(NamedTuple):
    verdicts: dict[int, Verdict]  # by frame index, for every frame that has no reason yet
    view: Callable[[int], FrameView] = lambda frame_index: FrameView([])
    table3: Table3 | None = None


def gaze_of(frames: pd.DataFrame) -> dict[int, tuple[float, float]]:
    """The gaze on each frame that a rule may decide."""
    open_frames = frames[frames["reason"] == ""]
    return dict(
        zip(open_frames.index, zip(open_frames["gaze_x"], open_frames["gaze_y"], strict=True), strict=True)
    )
