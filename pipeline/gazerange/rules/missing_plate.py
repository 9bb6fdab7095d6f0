"""Estimating a plate that the detector missed, from where it usually lies below the opponent."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from gazerange.arrays import Floats
from gazerange.rules.zones import Zones
from gazerange.runs.manifest import AnchorCases

CASE_NAMES = {
    (True, True): "both",
    (False, True): "far_only",
    (True, False): "near_only",
    (False, False): "neither",
}


def usual_gap_px(frames: Iterable[Zones], square_to_slope: bool) -> float | None:
    """From the opponent's bottom centre to the nearest plate, over the frames that show both.

    The paper takes the mean straight-line distance, which is too long when the plate lies to one side.
    `square_to_slope` takes the median of its downward part.
    """
    gaps_px = []
    for zones in frames:
        if zones.opponent is not None and len(zones.plates):
            offsets = zones.plates - _bottom_centre(zones.opponent)
            nearest = offsets[np.hypot(*offsets.T).argmin()]
            gaps_px.append(nearest @ zones.downwards if square_to_slope else np.hypot(*nearest))
    if not gaps_px:
        return None
    return float(np.median(gaps_px) if square_to_slope else np.mean(gaps_px))


def with_estimated_plate(zones: Zones, gap_px: float | None, size_px: tuple[int, int]) -> Zones:
    """Unchanged unless only the plate is missing and its place lies inside the picture."""
    if gap_px is None or zones.opponent is None or len(zones.plates):
        return zones
    x, y = _bottom_centre(zones.opponent) + gap_px * zones.downwards
    if not (0 <= x < size_px[0] and 0 <= y < size_px[1]):
        return zones
    return replace(
        zones, plates=np.array([[x, y]]), plate_is_estimated=True, plate_score=zones.opponent_score
    )


def count_cases(frames: Iterable[Zones]) -> AnchorCases:
    return AnchorCases(**Counter(CASE_NAMES[len(z.plates) > 0, z.opponent is not None] for z in frames))


def _bottom_centre(corners: Floats) -> Floats:
    return (corners[2] + corners[3]) / 2
