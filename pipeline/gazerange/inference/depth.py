"""The request for metres at the gaze."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from gazerange.arrays import Floats, Image
from gazerange.camera import Camera
from gazerange.detections import Point
from gazerange.inference.loaded_models import LoadedModels
from gazerange.inference.rectified_view import RectifiedView
from gazerange.inference.request import FrameRequest, Request
from gazerange.recordings.filler import is_filler, small_grey_of

GAZE_RADIUS_DEG = 1.5  # about a wearable tracker's error
QUANTILES = (np.arange(9) + 0.5) / 9


@dataclass(frozen=True)
class MeasureDepth(FrameRequest[Floats]):
    """QUANTILES of the distances round the gaze, in metres; NaN for filler.

    Requests that are made together have one `side_px`.
    """

    gaze_px: Point
    camera: Camera
    side_px: int

    role = "depth"
    most_in_task = Request.most_in_task  # smaller tasks would each decode the stretch that they share

    @property
    def key_fields(self) -> object:
        lens = self.camera.matrix.tolist(), self.camera.distortion.tolist(), self.camera.is_fisheye
        return vars(self) | {"camera": lens}

    @classmethod
    def compute_batch(
        cls, requests: Sequence[Self], prepared: Sequence[list[Image]], models: LoadedModels
    ) -> list[Floats]:
        results = [np.full(len(QUANTILES), np.nan) for _ in requests]
        images = {row: image for row, [image] in enumerate(prepared) if not is_filler(small_grey_of(image))}
        if not images:
            return results
        model = models.depth_estimator(len(images))
        views = {row: requests[row].view(image, model.focal_length) for row, image in images.items()}
        depths_m = model.estimate([view.of(images[row]) for row, view in views.items()])
        for (row, view), depth_m in zip(views.items(), depths_m, strict=True):
            near_gaze_m = view.distances_near(requests[row].gaze_px, depth_m, GAZE_RADIUS_DEG)
            results[row] = np.quantile(near_gaze_m, QUANTILES)
        return results

    def view(self, image: Image, focal_length: float) -> RectifiedView:
        size_px = image.shape[1], image.shape[0]
        return RectifiedView.towards(self.gaze_px, self.camera, size_px, focal_length, self.side_px)
