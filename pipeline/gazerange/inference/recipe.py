"""Everything that decides what the models are asked."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from gazerange.errors import InputError
from gazerange.hashing import Versions, file_hash, versions_of
from gazerange.labels import Method
from gazerange.models.detectors import Precision, check_phrases
from gazerange.models.lock import resolve
from gazerange.models.pin import ModelPin
from gazerange.recordings.discovery import open_recording
from gazerange.recordings.video import Video
from gazerange.scenes.scene import Scene
from gazerange.store import Store

SEGMENTERS = {"fast": "sam2.1-hiera-tiny", "paper": "sam2.1-hiera-large"}
MATCHER = "dinov2-small"
PAPER_BOX_THRESHOLDS = {"objects": 0.35, "zones": 0.25}
# DETR's scores are a softmax, near 1 for anything real, and `fast` learns from every box that it accepts.
FAST_DETR_THRESHOLD = 0.7


@dataclass(frozen=True)
class Footage:
    """A video, named by its content."""

    video: Video
    sha256: str
    versions: Versions = field(default_factory=dict)  # of its files when they were hashed

    @classmethod
    def of(cls, video: Video, store: Store | None = None) -> "Footage":
        versions = versions_of(video.paths)
        return cls(video, "+".join(file_hash(path, store) for path in video.paths), versions)


@dataclass(frozen=True)
class Recipe:
    scene: Scene
    method: Method
    models: dict[str, ModelPin]  # by role
    precision: Precision
    store: Store
    example_footage: dict[Path, Footage] = field(default_factory=dict)  # by recording

    @property
    def phrases(self) -> list[str]:
        return list(self.scene.object_of_phrase)

    @property
    def box_threshold(self) -> float:
        if self.scene.box_threshold is not None:
            return self.scene.box_threshold
        if self.method == "fast" and self.models["detector"].architecture == "detr":
            return FAST_DETR_THRESHOLD
        return PAPER_BOX_THRESHOLDS[self.scene.rule]

    def model_key(self, role: str) -> list[str]:
        return [self.models[role].identity, self.method, self.precision]


def models_for(scene: Scene, method: Method) -> dict[str, ModelPin]:
    """The pins that labelling needs, by role, having checked that they can find the scene's objects."""
    if scene.rule == "fixed":
        return {}
    for name, thing in scene.objects.items():
        if not thing.phrases and not thing.examples:
            raise InputError(f"objects.{name} has neither `phrases` nor `examples`, so it cannot be found")
        if not thing.phrases and method == "paper":
            raise InputError(f"objects.{name} has no `phrases`, and the paper's method cannot use examples")
    models = {}
    if scene.object_of_phrase:
        models["detector"] = resolve(scene.detector)
        check_phrases(models["detector"], scene.object_of_phrase)
    if method == "fast" or scene.rule == "zones":
        models["segmenter"] = segmenter_for(scene.segmenter, method)
    if method == "fast" and (scene.rule == "objects" or scene.examples):
        models["matcher"] = resolve(MATCHER)
    return models


def segmenter_for(name: str | None, method: Method) -> ModelPin:
    pin = resolve(name or SEGMENTERS[method])
    if not pin.architecture.startswith("sam2"):
        raise InputError(f"segmenter: {pin.name} is not a SAM 2 model, but a '{pin.architecture}' model")
    return pin


def footage_of_examples(
    scene: Scene, footage_of: Callable[[Video], Footage] = Footage.of
) -> dict[Path, Footage]:
    """The videos that examples come from, having checked that each example lies in its video."""
    footage: dict[Path, Footage] = {}
    for name, example in scene.examples:
        what = f"An example of '{name}'" if name else "A counter-example"
        try:
            if example.recording not in footage:
                footage[example.recording] = footage_of(open_recording(example.recording).require_video())
        except InputError as error:
            raise InputError(f"{what} cannot be used. {error}") from None
        video = footage[example.recording].video
        (width, height), (x, y, *_) = video.size_px, example.prompt
        if example.frame >= video.frame_count:
            raise InputError(
                f"{what} is on frame {example.frame}, but {example.recording} has {video.frame_count}"
            )
        if x >= width or y >= height or min(example.prompt[-2:]) < 0:
            raise InputError(f"{what}, {list(example.prompt)}, lies outside the {width}x{height} picture")
    return footage
