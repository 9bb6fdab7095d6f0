"""Correcting a depth model's scale by the scene's known distances."""

import logging

import numpy as np

from gazerange.camera import Camera, assumed_camera
from gazerange.errors import InputError
from gazerange.inference.depth import MeasureDepth
from gazerange.inference.executor import Executor
from gazerange.inference.task import HashedVideo
from gazerange.scenes.scene import Scene
from gazerange.sources.appearance.taught_videos import taught_videos

DISAGREEMENT = 1.5  # between one example's factor and the median

log = logging.getLogger(__name__)


def lens_of(video: HashedVideo, camera: Camera | None) -> Camera:
    return camera or assumed_camera(video.video.size_px)


def depth_scale(scene: Scene, executor: Executor) -> float:
    """The median of known over estimated metres, at the examples of objects that have metres; else 1."""
    known = [(name, example) for name, example in scene.examples if name in scene.object_metres]
    if not known:
        return 1.0
    videos, factors = taught_videos(scene, executor.cache), []
    for name, example in known:
        video, camera = videos[example.recording]
        x_px, y_px = np.reshape(example.prompt, (-1, 2)).mean(axis=0).tolist()  # a point, or a box's centre
        request = MeasureDepth(example.frame, (x_px, y_px), lens_of(video, camera), scene.depth_side_px)
        estimate_m = float(np.median(executor.results(video, [request])[0]))
        if not estimate_m > 0:
            raise InputError(f"An example of '{name}' is on frame {example.frame}, which has no picture.")
        factors.append(scene.object_metres[str(name)] / estimate_m)
    scale = float(np.median(factors))
    for (name, example), factor in zip(known, factors, strict=True):
        if not 1 / DISAGREEMENT < factor / scale < DISAGREEMENT:
            log.warning(
                "'%s' on frame %d needs a scale of %.2f, but the known distances together give %.2f.",
                *(name, example.frame, factor, scale),
            )
    return scale
