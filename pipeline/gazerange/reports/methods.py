"""A methods paragraph, from what run.json records."""

from collections.abc import Callable, Iterator
from pathlib import PureWindowsPath

from gazerange.display import counted
from gazerange.models.pin import ModelPin
from gazerange.rules.tolerance import tolerance_of
from gazerange.runs.manifest import Manifest
from gazerange.scenes.scene import Scene, SceneObject
from gazerange.sources.phrases import box_threshold

ROLES = {
    "detector": "Phrases were found",
    "segmenter": "Outlines were drawn",
    "matcher": "What lay at the gaze was described",
}


def methods_paragraph(manifest: Manifest, scrubbed: Callable[[str], str] = str) -> str:
    """`scrubbed` is given each of the scene's own words."""
    return " ".join(_sentences(manifest, scrubbed))


def _sentences(manifest: Manifest, scrubbed: Callable[[str], str]) -> Iterator[str]:
    scene = manifest.scene
    entries = [entry for entry in manifest.recordings.values() if entry.error is None]
    program = f"gazerange {manifest.libraries.get('gazerange', '')}".strip()
    frames = counted(sum(entry.frames for entry in entries), "scene frame")
    participants = counted(len({entry.participant for entry in entries}), "participant")
    yield (
        f"We processed {frames} of {counted(len(entries), 'recording')} from {participants} with {program} "
        f"(method “{manifest.method}”, rule “{scene.rule}”)."
    )
    yield _rule(scene, scrubbed)
    if scene.rule != "fixed" and scene.objects:
        objects = [_object(name, thing, scrubbed) for name, thing in scene.objects.items()]
        yield f"The objects were {'; '.join(objects)}."
        if scene.counter_examples:
            yield f"The scene also held {counted(len(scene.counter_examples), 'counter-example')}."
    if scene.coded and "matcher" in manifest.models:
        yield f"The labeller learnt from {counted(len(scene.coded), 'coded fixation')}."
    if manifest.detections:
        yield "Detections were made beforehand and read from a file."
    for role, pin in manifest.models.items():
        yield f"{ROLES.get(role, f'The {role} was provided')} by {_model(pin)}."
    if manifest.device:
        yield f"Models ran on {manifest.device} in {manifest.precision}."
    yield from _settings(manifest)
    start, end = map(scrubbed, scene.task.names)
    yield f"Only frames from event {start} to {end} were labelled, where these existed."
    if shifted := sum(any(entry.gaze_offset_px) for entry in entries):
        yield f"A gaze offset was added in {counted(shifted, 'recording')}."


def _rule(scene: Scene, scrubbed: Callable[[str], str]) -> str:
    if scene.rule == "objects":
        return "Each frame took the distance of the object under the gaze."
    if scene.rule == "zones":
        roles = ", ".join(f"{role.replace('_', ' ')}: {scrubbed(name)}" for role, name in scene.zones if name)
        return (
            f"Each frame took the distance of the zone under the gaze, with zones set by anchors ({roles})."
        )
    if scene.distance:
        return f"The label was fixed at {scene.distance}."
    return f"The label was fixed within each of {counted(len(scene.intervals), 'interval')}."


def _object(name: str, thing: SceneObject, scrubbed: Callable[[str], str]) -> str:
    found_by = [f"“{scrubbed(phrase)}”" for phrase in thing.phrases]
    if thing.examples:
        found_by.append(counted(len(thing.examples), "example"))
    facts = [thing.distance, ", ".join(found_by), f"{thing.size_cm:g} cm" if thing.size_cm else ""]
    return f"{scrubbed(name)} ({', '.join(filter(None, facts))})"


def _model(pin: ModelPin) -> str:
    source = f"{pin.repository}, revision {pin.revision}" if pin.revision else "a local model"
    # A model from a folder may be named by its path, which would show the user's name.
    return f"{PureWindowsPath(pin.name).name} ({source}, weights SHA-256 {pin.sha256})"


def _settings(manifest: Manifest) -> Iterator[str]:
    """Those that the scene leaves out are given at their defaults."""
    scene = manifest.scene
    if "detector" in manifest.models:
        threshold = box_threshold(scene, manifest.method, manifest.models["detector"])
        yield f"The box threshold was {threshold:g}, the text threshold {scene.text_threshold:g}."
    elif manifest.detections and scene.box_threshold is not None:
        yield f"The box threshold was {scene.box_threshold:g}."
    has_tolerance = "matcher" not in manifest.models or scene.tolerance_deg or scene.tolerance_px
    if scene.rule == "objects" and has_tolerance:
        degrees, pixels = tolerance_of(scene, manifest.method)
        given = [f"{size:g}{unit}" for size, unit in ((degrees, "°"), (pixels, " px")) if size is not None]
        yield f"Gaze counted as on an object within {' or, without a calibration, '.join(given)}."
