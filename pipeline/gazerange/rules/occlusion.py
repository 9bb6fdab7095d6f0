"""Whether an outline is only part of its object. One picture cannot prove it, so doubt counts as yes."""

import cv2
import numpy as np

from gazerange.arrays import Bools
from gazerange.detections import Detection, Point
from gazerange.outlines import fill, gaps_px

# Shares of the picture's longer side.
BELOW_GAP, TOUCHING_GAP = 0.03, 0.015
# Shares of the outline's own area.
MIN_SOLIDITY = 0.5  # of its convex hull; less is a rim or scattered pieces
BEHIND_SHARE = 0.1
WITHIN_SHARE = 0.5
LARGER_WHOLE = 1.5  # which would put the distance a fifth or more off


def is_fragment(thing: Detection, size_px: tuple[int, int]) -> bool:
    return bool(fill([thing], size_px).sum() < MIN_SOLIDITY * _hull(thing, size_px).sum())


def points_below(thing: Detection, size_px: tuple[int, int]) -> tuple[Point, ...]:
    """Just under a thing and within the picture. There are several, since one may hit a cup on the table."""
    rows, columns = np.nonzero(_hull(thing, size_px))
    across = np.quantile(columns, [0.15, 0.5, 0.85], method="nearest").tolist()
    points = [(x, round(rows[columns == x].max() + BELOW_GAP * max(size_px))) for x in across]
    return tuple((x, y) for x, y in points if y < size_px[1])


def is_cut_short_by(thing: Detection, below: Detection, size_px: tuple[int, int]) -> bool:
    """From the head, what lies lower is nearer, unless it goes on behind the thing, as a table under a cup.

    So a larger surface that stops where the thing starts hides the rest of it, or is the rest of it.
    """
    own, other = fill([thing], size_px), fill([below], size_px)
    if other.sum() < own.sum() or not touches(thing, below, size_px):
        return False
    is_part_of_it = (own & other).sum() > WITHIN_SHARE * own.sum() and other.sum() > LARGER_WHOLE * own.sum()
    goes_on_behind = (own & _hull(below, size_px)).sum() > BEHIND_SHARE * own.sum()
    return bool(is_part_of_it or not goes_on_behind)


def touches(first: Detection, second: Detection, size_px: tuple[int, int]) -> bool:
    """Whether a corner of one lies on the other, or nearly."""
    pairs = (first, second), (second, first)
    gap_px = min(gaps_px([one], np.concatenate(other.polygons), size_px).min() for one, other in pairs)
    return bool(gap_px <= TOUCHING_GAP * max(size_px))


def _hull(thing: Detection, size_px: tuple[int, int]) -> Bools:
    """Of its largest part, since stray specks would stretch it."""
    corners = cv2.convexHull(max(thing.polygons, key=cv2.contourArea))[:, 0]
    return fill([Detection.from_outline("", 1.0, (corners,))], size_px)
