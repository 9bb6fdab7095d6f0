"""Which source and which models serve a scene. Nothing outside this package asks which method is running."""

from gazerange.errors import InputError
from gazerange.labels import Method
from gazerange.models.detectors import check_phrases
from gazerange.models.lock import resolve
from gazerange.models.pin import ModelPin
from gazerange.scenes.scene import Scene
from gazerange.sources.appearance.source import Appearance
from gazerange.sources.boxes import DetectedBoxes, GivenObjects
from gazerange.sources.depth.source import EstimatedDepth, GivenDepth
from gazerange.sources.fixed import Fixed
from gazerange.sources.source import Source
from gazerange.sources.zones import GivenAnchors, KeyframeAnchors, TrackedAnchors

SEGMENTERS = {"fast": "sam2.1-hiera-tiny", "paper": "sam2.1-hiera-large"}
MATCHER = "dinov2-small"

# By rule, and by method or "given" for --detections or, with the `depth` rule, --depth.
SOURCES: dict[tuple[str, str], type[Source]] = {
    ("objects", "fast"): Appearance,
    ("objects", "paper"): DetectedBoxes,
    ("objects", "given"): GivenObjects,
    ("zones", "fast"): KeyframeAnchors,
    ("zones", "paper"): TrackedAnchors,
    ("zones", "given"): GivenAnchors,
    ("depth", "fast"): EstimatedDepth,
    ("depth", "given"): GivenDepth,
}


def source_for(scene: Scene, method: Method, is_given: bool = False) -> Source:
    kind = Fixed if scene.rule == "fixed" else SOURCES[scene.rule, "given" if is_given else method]
    return kind(scene, method)


def models_for(scene: Scene, method: Method) -> dict[str, ModelPin]:
    """The pins that labelling needs, by role, having checked that they can find the scene's objects."""
    if scene.rule == "fixed":
        return {}
    if scene.rule == "depth":
        return {"depth": _depth_model(scene)}
    _check_findable(scene, method)
    models = {}
    if scene.object_of_phrase:
        models["detector"] = resolve(scene.detector)
        check_phrases(models["detector"], scene.object_of_phrase)
    has_outlines = (
        scene.object_of_phrase or scene.examples or any(one.size_cm for one in scene.objects.values())
    )
    if scene.rule == "zones" or (method == "fast" and has_outlines):
        models["segmenter"] = segmenter_for(scene.segmenter, method)
    if method == "fast" and (scene.rule == "objects" or scene.examples):
        models["matcher"] = resolve(MATCHER)
    return models


def segmenter_for(name: str | None, method: Method) -> ModelPin:
    pin = resolve(name or SEGMENTERS[method])
    if not pin.architecture.startswith("sam2"):
        raise InputError(f"segmenter: {pin.name} is not a SAM 2 model, but a '{pin.architecture}' model")
    return pin


def _depth_model(scene: Scene) -> ModelPin:
    for name in scene.object_metres:
        if not scene.objects[name].examples:
            raise InputError(f"objects.{name} needs `examples`, for its metres to correct the depth model")
    pin = resolve(scene.depth_model)
    if pin.architecture != "depth_anything":
        raise InputError(f"depth_model: {pin.name} is not Depth Anything, but a '{pin.architecture}' model")
    return pin


def _check_findable(scene: Scene, method: Method) -> None:
    coded = {code.label for code in scene.coded}
    for name, thing in scene.objects.items():
        if not (thing.phrases or thing.examples or name in coded):
            raise InputError(
                f"objects.{name} has neither `phrases`, `examples` nor codes, so it cannot be found"
            )
        if not thing.phrases and method == "paper":
            raise InputError(f"objects.{name} has no `phrases`, and the paper's method cannot use examples")
    if method == "paper" and not scene.objects:
        raise InputError("the paper's method needs objects with `phrases`, and cannot use codes")
