"""Requests about every frame, which need no model: which are filler, and how the picture moves."""

from collections.abc import Sequence
from dataclasses import dataclass

import av
import numpy as np

from gazerange.arrays import Bools, Image
from gazerange.inference.executor import Executor
from gazerange.inference.loaded_models import LoadedModels
from gazerange.inference.request import Request, stretches
from gazerange.inference.task import HashedVideo
from gazerange.recordings.filler import is_filler, is_filler_frame, small_grey
from gazerange.tracking.motion import Complexes, Motion, step_between


@dataclass(frozen=True)
class FindFiller(Request[Bools]):
    first: int
    stop: int

    @property
    def frame_indices(self) -> Sequence[int]:
        return range(self.first, self.stop)

    def prepare(self, frame_index: int, frame: av.VideoFrame) -> bool:
        return is_filler_frame(frame)

    def compute(self, prepared: list[bool], models: LoadedModels) -> Bools:
        return np.array(prepared)


@dataclass(frozen=True)
class MeasureMotion(Request[Complexes]):
    """Each frame's turn and shift from the frame before, in widths of the picture; NaN where it is lost."""

    first: int
    stop: int

    @property
    def frame_indices(self) -> Sequence[int]:
        return range(max(self.first - 1, 0), self.stop)

    def prepare(self, frame_index: int, frame: av.VideoFrame) -> Image:
        return small_grey(frame)

    def compute(self, prepared: list[Image], models: LoadedModels) -> Complexes:
        steps = np.full((len(prepared), 2), np.nan, complex)
        real = [not is_filler(grey) for grey in prepared]
        for now in range(1, len(prepared)):
            if real[now - 1] and real[now] and (step := step_between(prepared[now - 1], prepared[now])):
                steps[now] = step[0], step[1] / prepared[now].shape[1]
        return steps[self.first - self.stop :]


def motion_requests(video: HashedVideo) -> list[MeasureMotion]:
    return [MeasureMotion(*stretch) for stretch in stretches(video.video.frame_count)]


def camera_motion(video: HashedVideo, executor: Executor) -> Motion:
    turns, shifts = np.concatenate(executor.results(video, motion_requests(video))).T
    return Motion(turns, shifts * video.video.size_px[0])
