"""Descriptions: DINOv2's patch features and the height in the picture, apart from any scene."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import av
import numpy as np
from numpy.typing import NDArray

from gazerange.arrays import Floats
from gazerange.inference.loaded_models import LoadedModels
from gazerange.inference.request import FrameRequest, Request
from gazerange.inference.views import Picture, View, close_view, whole_view
from gazerange.recordings.filler import is_filler, small_grey_of
from gazerange.tracking.reuse import GazeSample, plan_passes

Quantised = NDArray[np.int8]  # rows of features, each scaled to the type's range: a quarter of the cache
# From the head, near things lie low in the picture. This sets that cue against features of length 1.
HEIGHT_WEIGHT = 0.6
OUTLIER_LEVELS = 4  # of RGB, on average; a smaller difference between frames is noise


class GazeDescriptions(NamedTuple):
    """A row for each sample, which is all zeros where that view of it was not taken."""

    whole: Quantised
    close: Quantised


@dataclass(frozen=True)
class DescribeGaze(Request[Sequence[Quantised]]):
    """The fields of GazeDescriptions. Samples share a whole-frame pass while the view holds still."""

    samples: tuple[GazeSample, ...]  # in frame order, one to a frame

    role = "matcher"

    @property
    def frame_indices(self) -> Sequence[int]:
        own = [sample.frame_index for sample in self.samples]
        return sorted(own + [index for sample in self.samples for index, _ in sample.neighbours])

    def prepare(self, frame_index: int, frame: av.VideoFrame) -> Picture:
        return Picture.of(frame)

    def compute(self, prepared: list[Picture], models: LoadedModels) -> GazeDescriptions:
        pictures, size_px = dict(zip(self.frame_indices, prepared, strict=True)), prepared[0].frame_size_px
        samples = [most_typical(sample, pictures) for sample in self.samples]
        prepared = [pictures[sample.frame_index] for sample in samples]
        greys = [small_grey_of(picture.image) for picture in prepared]
        real = {row: grey for row, grey in enumerate(greys) if not is_filler(grey)}
        places = plan_passes(samples, real, size_px)
        whole = whole_view(size_px)
        passes = sorted({row for row, _ in places.values()})
        grids = dict(
            zip(passes, encode_views(((whole, prepared[row]) for row in passes), models), strict=True)
        )
        close_ups = {
            row: close_view(samples[row].gaze_px, size_px) for row in real if samples[row].in_fixation
        }
        close_grids = encode_views(((view, prepared[row]) for row, view in close_ups.items()), models)

        features = np.zeros((2, len(prepared), models.patch_encoder(0).feature_count + 1), np.float32)
        for row, (source, point_px) in places.items():
            features[0, row] = whole.interpolated(grids[source], point_px)
        for (row, view), grid in zip(close_ups.items(), close_grids, strict=True):
            features[1, row] = view.interpolated(grid, samples[row].gaze_px)
        return GazeDescriptions(*map(quantised, features))


@dataclass(frozen=True)
class DescribePatches(FrameRequest[Quantised]):
    """The patches of some views of a frame, in order, to learn from."""

    views: tuple[View, ...]
    kept: tuple[int, ...] | None = None  # which of those patches, if not all

    role = "matcher"

    def prepare(self, frame_index: int, frame: av.VideoFrame) -> Picture:
        return Picture.of(frame)

    def compute(self, prepared: list[Picture], models: LoadedModels) -> Quantised:
        grids = encode_views(((view, prepared[0]) for view in self.views), models)
        features = np.concatenate([grid.reshape(-1, grid.shape[-1]) for grid in grids])
        return quantised(features if self.kept is None else features[list(self.kept)])


def most_typical(sample: GazeSample, pictures: Mapping[int, Picture]) -> GazeSample:
    """The sample, unless its gaze looks unlike its neighbours', as when a thing crosses it for a frame."""
    places = [(sample.frame_index, sample.gaze_px), *sample.neighbours]
    patches = np.array([pictures[index].patch_at(point_px) for index, point_px in places], np.float32)
    differences = abs(patches - patches[:, None]).reshape(len(places), -1).sum(axis=1)
    differences[0] -= OUTLIER_LEVELS * patches[0].size
    frame_index, gaze_px = places[int(differences.argmin())]
    return GazeSample(frame_index, gaze_px, sample.in_fixation)


def encode_views(views: Iterable[tuple[View, Picture]], models: LoadedModels) -> list[Floats]:
    """Each view's rows x columns x features. Neighbours of one size go through the model together."""
    grids: list[Floats] = []
    for _, alike in groupby(views, lambda pair: pair[0].patches):
        pairs = list(alike)
        encoded = models.patch_encoder(len(pairs)).encode([view.of(picture) for view, picture in pairs])
        for (view, picture), grid in zip(pairs, encoded, strict=True):
            height = view.patch_centres_px[:, 1].reshape(grid.shape[:2]) / picture.frame_size_px[1] - 0.5
            grids.append(np.dstack([unit_length(grid), HEIGHT_WEIGHT * height.astype(np.float32)]))
    return grids


def quantised(features: Floats) -> Quantised:
    largest = abs(features).max(axis=1, keepdims=True)
    return np.rint(127 * features / largest.clip(min=1e-9)).astype(np.int8)


def unit_length(features: Quantised | Floats) -> Floats:
    """Rows of zeros stay so."""
    rows = features.astype(np.float32)
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True).clip(min=1e-9)
