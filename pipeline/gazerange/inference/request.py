"""What the executor can be asked for."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Self, TypeVar

import av
import numpy as np

from gazerange.arrays import Image
from gazerange.inference.loaded_models import LoadedModels, Role

Result = TypeVar("Result")

# Requests that cover a whole video do so in stretches of this many frames.
STRETCH_FRAMES = 150


@dataclass(frozen=True)
class Request(ABC, Generic[Result]):
    """One model's work on some frames.

    Its fields are its cache key, with the video and the model. It holds any earlier result that it builds
    on as a field, so a change to that result makes it another request.
    """

    version: ClassVar[int] = 1  # raise it when a change to the request's own code changes its results
    role: ClassVar[Role | None] = None
    most_in_task: ClassVar[int] = 1000  # bounds the work that one worker is given at a time

    @property
    @abstractmethod
    def frame_indices(self) -> Sequence[int]:
        """Ascending, and each once."""

    @property
    def key_fields(self) -> object:
        return vars(self)

    def prepare(self, frame_index: int, frame: av.VideoFrame) -> Any:
        """As much of a frame as `compute` needs. It runs beside the models, in the decoding thread."""
        return rgb(frame)

    def compute(self, prepared: list[Any], models: LoadedModels) -> Result:
        """A kind of request has either this or `compute_batch`."""
        raise NotImplementedError

    @classmethod
    def compute_batch(
        cls, requests: Sequence[Self], prepared: Sequence[list[Any]], models: LoadedModels
    ) -> list[Result]:
        """Kinds that are about one frame each override this, to share a pass through the model."""
        return [request.compute(own, models) for request, own in zip(requests, prepared, strict=True)]


@dataclass(frozen=True)
class FrameRequest(Request[Result]):
    frame_index: int

    most_in_task = 16

    @property
    def frame_indices(self) -> Sequence[int]:
        return (self.frame_index,)


def stretches(frame_count: int) -> list[tuple[int, int]]:
    """The first frame of each, and the one after its last."""
    return [
        (first, min(first + STRETCH_FRAMES, frame_count)) for first in range(0, frame_count, STRETCH_FRAMES)
    ]


def rgb(frame: av.VideoFrame) -> Image:
    return np.asarray(frame.to_ndarray(format="rgb24"), dtype=np.uint8)
