"""From a frame with outlines to training rows: which views of it to describe, and what each patch shows."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gazerange.arrays import Bools, Floats, Ints
from gazerange.detections import Detection
from gazerange.inference.description import DescribePatches, Quantised
from gazerange.inference.views import Size, View, close_side_px, close_view, whole_view
from gazerange.outlines import gaps_px, points_within
from gazerange.rules.objects import area_px
from gazerange.sources.appearance.training_set import UNMARKED, Classes, Origin, Rows, TrainingSet

# An example is also seen nearer, further, tilted and mirrored: zoom, degrees, and whether mirrored.
EXAMPLE_VARIANTS = ((1.5, 12, True), (1.5, -12, False), (0.7, 0, True))
MAX_CLOSE_UPS_ON_OBJECTS = 12
BESIDE_SHARE = 0.04  # of the picture's width: this near an outline, a patch is surely not that object


class MarkedFrame(NamedTuple):
    frame_index: int
    size_px: Size
    outlines: list[Detection]  # named by object, or "" for a counter-example
    doubtful: Sequence[Detection] = ()  # areas that teach nothing


def example_request(frame: MarkedFrame) -> DescribePatches:
    whole = whole_view(frame.size_px)
    x, y = np.mean([points_within(thing, frame.size_px, 1)[0] for thing in frame.outlines], axis=0).tolist()
    variants = [
        View((x, y), (whole.size_px[0] / zoom, whole.size_px[1] / zoom), whole.patches, turn_deg, mirrored)
        for zoom, turn_deg, mirrored in EXAMPLE_VARIANTS
    ]
    close_ups = dict.fromkeys([*_tiles(frame.size_px), *_close_ups_on_objects(frame)])
    return DescribePatches(frame.frame_index, (whole, *variants, *close_ups))


def keyframe_request(frame: MarkedFrame, rows_of_each_kind: int = 56) -> DescribePatches:
    """Keyframes are many, so they get fewer views, and only some of their patches are cached."""
    close_ups = dict.fromkeys([*_tiles(frame.size_px)[1::4], *_close_ups_on_objects(frame)[:6]])
    views = (whole_view(frame.size_px), *close_ups)
    centres_px, is_close = _patches(views)
    is_marked = (gaps_px(frame.outlines, centres_px, frame.size_px) == 0).any(axis=1)
    kept = []
    for kind in (is_close & is_marked, is_close & ~is_marked, ~is_close & is_marked, ~is_close & ~is_marked):
        kept += (
            np.random.default_rng(frame.frame_index)
            .permutation(np.flatnonzero(kind))[:rows_of_each_kind]
            .tolist()
        )
    return DescribePatches(frame.frame_index, views, tuple(sorted(kept)))


def marked_rows(
    frame: MarkedFrame,
    request: DescribePatches,
    features: Quantised,
    classes: Classes,
    origin: Origin,
    unsearched: Bools,
    tolerance_px: float,
) -> TrainingSet:
    """`unsearched` says, for each class, whether it may lie anywhere that is unmarked."""
    centres_px, is_close = _patches(request.views)
    if request.kept is not None:
        centres_px, is_close = centres_px[list(request.kept)], is_close[list(request.kept)]
    things = sorted(frame.outlines, key=area_px)  # the smaller is in front
    numbers = np.array([classes.named(thing.name) for thing in things], np.int64)
    inside = ((centres_px >= 0) & (centres_px < frame.size_px)).all(axis=1)
    is_doubtful = (gaps_px(frame.doubtful, centres_px, frame.size_px) == 0).any(axis=1)
    all_gaps_px = gaps_px(things, centres_px, frame.size_px)

    def rows(chosen: Bools) -> Rows:
        gaps = all_gaps_px[chosen]
        gaps[gaps.argmin(axis=0), np.arange(len(things))] = 0  # a thing smaller than a patch still has one
        owners = _owners(gaps, numbers, tolerance_px)
        beside = np.zeros((len(gaps), len(unsearched)), bool)
        for number, gap_px in zip(numbers, gaps.T, strict=True):
            beside[:, number] |= gap_px < tolerance_px + BESIDE_SHARE * frame.size_px[0]
        is_unmarked = owners == UNMARKED
        found = Rows(
            features[chosen], owners, np.full(len(gaps), origin), is_unmarked[:, None] & unsearched, beside
        )
        return found.taken(~(is_unmarked & is_doubtful[chosen]))

    return TrainingSet(rows(inside & ~is_close), rows(inside & is_close))


def _owners(gaps: Floats, numbers: Ints, tolerance_px: float) -> Ints:
    """The class of the nearest thing within the tolerance, and of the first among equals."""
    beyond = np.full((len(gaps), 1), tolerance_px)
    return np.append(numbers, UNMARKED)[np.hstack([gaps, beyond]).argmin(axis=1)]


def _patches(views: Sequence[View]) -> tuple[Floats, Bools]:
    """Each patch's centre, and whether it is in a close-up. The first view is always the whole frame."""
    is_close = [view.patches != views[0].patches for view in views]
    centres_px = np.concatenate([view.patch_centres_px for view in views])
    return centres_px, np.repeat(is_close, [math.prod(view.patches) for view in views])


def _tiles(size_px: Size) -> list[View]:
    """Close-ups spread evenly over the picture, with gaps between them."""
    spacing_px = 1.25 * close_side_px(size_px)
    counts = (max(round(length / spacing_px), 1) for length in size_px)
    across, down = (
        (np.arange(count) + 0.5) / count * length for count, length in zip(counts, size_px, strict=True)
    )
    return [close_view((x, y), size_px) for y in down for x in across]


def _close_ups_on_objects(frame: MarkedFrame) -> list[View]:
    each = min(max(MAX_CLOSE_UPS_ON_OBJECTS // max(len(frame.outlines), 1), 1), 4)
    points = (points_within(thing, frame.size_px, each) for thing in frame.outlines)
    return [close_view(point, frame.size_px) for turn in zip(*points, strict=True) for point in turn]
