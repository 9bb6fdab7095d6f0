"""Where questions get answered: the models of one process, and the store."""

import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Any, ClassVar

import av
import numpy as np

from gazerange.arrays import Image
from gazerange.hashing import check_unchanged
from gazerange.inference.recipe import Footage, Recipe
from gazerange.models.detectors import Detector, Precision, load_detector
from gazerange.models.device import choose_device
from gazerange.models.pin import ModelPin

if TYPE_CHECKING:
    from gazerange.models.dinov2 import PatchEncoder
    from gazerange.models.sam import Segmenter
    from gazerange.models.sam_video import MaskTracker

Frames = Iterator[av.VideoFrame]


class Question(ABC):
    """Something to find out about a few frames. Its answer is plain JSON data."""

    # Raise it whenever a change to the code changes the answers, so that old ones are not reused.
    version: ClassVar[int] = 1
    # Questions within one such stretch of the video are answered by one task.
    batch_frames: ClassVar[int] = 300
    uses_models: ClassVar[bool] = True

    @property
    @abstractmethod
    def frame_indices(self) -> Sequence[int]: ...

    @property
    def place(self) -> int:
        """The frame that decides which stretch it belongs to."""
        return self.frame_indices[len(self.frame_indices) // 2]

    @abstractmethod
    def shaped_by(self, recipe: Recipe) -> object:
        """All that the answer depends on, besides the video and the frames."""

    @abstractmethod
    def answer(self, frames: Frames, desk: "Desk") -> Any:
        """Work it out, taking exactly its own frames from `frames`."""

    def key(self, recipe: Recipe, footage: Footage) -> object:
        kind = [type(self).__name__, self.version]
        return [kind, footage.sha256, list(self.frame_indices), self.shaped_by(recipe)]


@dataclass
class Effort:
    model_calls: Counter[str] = field(default_factory=Counter)
    devices: set[str] = field(default_factory=set)
    loading_s: float = 0.0
    loading_cpu_s: float = 0.0
    worker_cpu_s: float = 0.0  # spent in other processes
    peak_memory_mb: float = 0.0

    def add(self, other: "Effort") -> None:
        self.model_calls += other.model_calls
        self.devices |= other.devices
        self.loading_s += other.loading_s
        self.loading_cpu_s += other.loading_cpu_s
        self.worker_cpu_s += other.worker_cpu_s
        self.peak_memory_mb = max(self.peak_memory_mb, other.peak_memory_mb)

    @contextmanager
    def loading(self) -> Iterator[None]:
        start_s, start_cpu_s = time.perf_counter(), time.process_time()
        yield
        self.loading_s += time.perf_counter() - start_s
        self.loading_cpu_s += time.process_time() - start_cpu_s


@dataclass(frozen=True)
class Desk:
    """Each call for a model counts `uses` of it, and loads it only the first time in this process."""

    recipe: Recipe
    footage: Footage
    effort: Effort = field(default_factory=Effort)

    def answer(self, question: Question, frames: Frames | None = None) -> Any:
        key = question.key(self.recipe, self.footage)
        if (stored := self.recipe.store.get(key)) is None:
            stored = question.answer(frames or self.frames(question.frame_indices), self)
            check_unchanged(self.footage.versions)
            self.recipe.store.put(key, stored)
        return stored

    def frames(self, frame_indices: Sequence[int]) -> Frames:
        return (frame for _, frame in self.footage.video.decoded(frame_indices))

    def detector(self) -> Detector:
        return self._model("detector", 1)

    def segmenter(self) -> "Segmenter":
        return self._model("segmenter", 1)

    def mask_tracker(self, uses: int) -> "MaskTracker":
        return self._model("segmenter", uses)

    def patch_encoder(self, uses: int) -> "PatchEncoder":
        return self._model("matcher", uses)

    def _model(self, role: str, uses: int) -> Any:
        self.effort.model_calls[role] += uses
        with self.effort.loading():
            self.effort.devices.add(choose_device())
            return load_model(
                role, self.recipe.models[role], self.recipe.method == "fast", self.recipe.precision
            )


@lru_cache(maxsize=4)
def load_model(role: str, pin: ModelPin, fast: bool, precision: Precision) -> Any:
    device = choose_device()
    if role == "detector":
        return load_detector(pin, device, tuned=fast, precision=precision)
    if role == "matcher":
        from gazerange.models.dinov2 import PatchEncoder

        return PatchEncoder(pin, device, precision)
    if fast:
        from gazerange.models.sam import Segmenter

        return Segmenter(pin, device, precision)
    from gazerange.models.sam_video import MaskTracker

    return MaskTracker(pin, device)


def rgb(frame: av.VideoFrame) -> Image:
    return np.asarray(frame.to_ndarray(format="rgb24"), dtype=np.uint8)
