"""The models of one process, and what using them has cost."""

import threading
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal

from gazerange.models.detectors import Detector, Precision, load_detector
from gazerange.models.device import choose_device
from gazerange.models.pin import ModelPin

if TYPE_CHECKING:
    from gazerange.models.blazeface import BlazeNetwork, Network
    from gazerange.models.depth_anything import DepthEstimator
    from gazerange.models.dinov2 import PatchEncoder
    from gazerange.models.sam import Segmenter
    from gazerange.models.sam_video import MaskTracker

Role = Literal["detector", "face_detector", "segmenter", "matcher", "depth"]

# Raise one when a change in `models` changes that model's results.
MODEL_CODE_VERSIONS = {"detector": 1, "face_detector": 1, "segmenter": 1, "matcher": 2, "depth": 1}

_loading = threading.Lock()  # transformers changes global state while it loads a model


@dataclass(frozen=True)
class InferenceSettings:
    pins: Mapping[str, ModelPin]  # by role
    precision: Precision = "float32"
    tuned: bool = True  # False: stock transformers, as the paper uses them

    def model_key(self, role: Role) -> list[object]:
        return [self.pins[role].identity, MODEL_CODE_VERSIONS[role], self.tuned, self.precision]


@dataclass
class RunStatistics:
    model_calls: Counter[str] = field(default_factory=Counter)  # pictures, by role
    devices: set[str] = field(default_factory=set)
    loading_s: float = 0.0
    loading_cpu_s: float = 0.0
    worker_cpu_s: float = 0.0  # spent in other processes
    peak_memory_mb: float = 0.0

    def add(self, other: "RunStatistics") -> None:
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
class LoadedModels:
    """Each model is loaded on first use, and asking for it counts the `pictures` that it will be shown."""

    settings: InferenceSettings
    statistics: RunStatistics = field(default_factory=RunStatistics)

    def detector(self, pictures: int) -> Detector:
        return self._model("detector", pictures)

    def segmenter(self, pictures: int) -> "Segmenter":
        return self._model("segmenter", pictures)

    def mask_tracker(self, pictures: int) -> "MaskTracker":
        return self._model("segmenter", pictures)

    def patch_encoder(self, pictures: int) -> "PatchEncoder":
        return self._model("matcher", pictures)

    def depth_estimator(self, pictures: int) -> "DepthEstimator":
        return self._model("depth", pictures)

    def face_networks(self) -> "dict[Network, BlazeNetwork]":
        """Loaded afresh, which is quick and needs no torch, because threads cannot share them."""
        from gazerange.models.blazeface import FILES, BlazeNetwork

        return {network: BlazeNetwork(self.settings.pins["face_detector"], network) for network in FILES}

    def _model(self, role: Role, pictures: int) -> Any:
        self.statistics.model_calls[role] += pictures
        with self.statistics.loading():
            self.statistics.devices.add(choose_device())
            return load_model(role, self.settings.pins[role], self.settings.tuned, self.settings.precision)


@lru_cache(maxsize=4)
def load_model(role: Role, pin: ModelPin, tuned: bool, precision: Precision) -> Any:
    with _loading:
        return _load(role, pin, tuned, precision)


def _load(role: Role, pin: ModelPin, tuned: bool, precision: Precision) -> Any:
    device = choose_device()
    if role == "detector":
        return load_detector(pin, device, tuned, precision)
    if role == "matcher":
        from gazerange.models.dinov2 import PatchEncoder

        return PatchEncoder(pin, device, precision)
    if role == "depth":
        from gazerange.models.depth_anything import DepthEstimator

        return DepthEstimator(pin, device, precision)
    if tuned:
        from gazerange.models.sam import Segmenter

        return Segmenter(pin, device, precision)
    from gazerange.models.sam_video import MaskTracker

    return MaskTracker(pin, device)
