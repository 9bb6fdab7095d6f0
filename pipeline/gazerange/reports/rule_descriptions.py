"""How each source of labels works, in sentences for the methods paragraph.

To describe a new source, write a function and enter it in DESCRIPTIONS, under its key in sources/choice.py.
"""

from collections.abc import Callable, Iterator
from pathlib import PureWindowsPath

from gazerange.display import counted, listed
from gazerange.inference.depth import GAZE_RADIUS_DEG
from gazerange.rules.tolerance import tolerance_of
from gazerange.runs.manifest import Manifest
from gazerange.scenes.scene import Scene
from gazerange.sources.phrases import box_threshold

Scrub = Callable[[str], str]  # is given each of the scene's own words
Sentences = Iterator[str]


def rule_sentences(manifest: Manifest, scrub: Scrub) -> Sentences:
    scene = manifest.scene
    if scene.rule == "fixed":
        return _fixed(manifest, scrub)
    way = "given" if manifest.is_from_given_files else manifest.method
    return DESCRIPTIONS[scene.rule, way](manifest, scrub)


def model_name(manifest: Manifest, role: str) -> str:
    """A model from a folder may be named by its path, which would show the user's name."""
    return PureWindowsPath(manifest.models[role].name).name


def _fixed(manifest: Manifest, scrub: Scrub) -> Sentences:
    if manifest.scene.distance:
        label = manifest.scene.label_at(manifest.scene.distance)
        yield f"Every frame with gaze was labelled {label}, as set by the task."
    else:
        intervals = counted(len(manifest.scene.intervals), "interval")
        yield f"Frames with gaze took the label set by the task in each of {intervals} between events."


def _appearance(manifest: Manifest, scrub: Scrub) -> Sentences:
    scene = manifest.scene
    yield from _objects(manifest, scrub)
    if any(entry.events is None and not entry.error for entry in manifest.recordings.values()):
        yield from _first_release(manifest)
        return
    yield (
        "What lay at the gaze was described by its height in the picture and by image features "
        f"({model_name(manifest, 'matcher')}) of the whole frame and of a close-up, once for each half "
        "second of a fixation. Frames between fixations were each described without the close-up."
    )
    taught = []
    if scene.coded:
        taught.append(f"{counted(len(scene.coded), 'fixation')} coded by a person")
    if scene.examples:
        examples = counted(len(scene.examples), "example")
        taught.append(f"{examples} marked by a person and outlined by {model_name(manifest, 'segmenter')}")
    if scene.object_of_phrase:
        taught.append(f"objects found on keyframes by {_detector(manifest)}{_outlined(manifest)}")
    yield f"Logistic regression gave each label a probability from these. It was trained on {listed(taught)}."
    if scene.tolerance_deg or scene.tolerance_px:
        yield f"In training, an object was taken to reach {_tolerance(manifest)} beyond its outline."
    yield "All frames of a fixation took the label with the highest mean probability over that fixation."


def _first_release(manifest: Manifest) -> Sentences:
    """Its runs keep no events, and it had no classifier."""
    if "detector" in manifest.models:
        yield f"Objects were found by {_detector(manifest)}{_outlined(manifest)}."
    if "matcher" in manifest.models:
        yield f"What lay at the gaze was matched to known objects by {model_name(manifest, 'matcher')}."
    yield from _vote(manifest)


def _boxes(manifest: Manifest, scrub: Scrub) -> Sentences:
    yield from _objects(manifest, scrub)
    if manifest.detections:
        yield _given(manifest)
    else:
        yield f"They were found on every frame by {_detector(manifest)}."
    yield f"A frame took the label of the object under the gaze, or within {_tolerance(manifest)} of it."
    yield from _vote(manifest)


def _zones(manifest: Manifest, scrub: Scrub) -> Sentences:
    scene = manifest.scene
    roles = {role: scrub(name) for role, name in scene.zones if name}
    zones = []
    if "near_line" in roles:
        zones.append(f"near below a line through the {roles['near_line']}")
    if "far_line" in roles:
        zones.append(f"far above a line at the {roles['far_line']}")
        zones.append(f"otherwise middle within the width of the {roles['far_line']}")
    tilt = f", with lines tilted as the {roles['slope']}" if "slope" in roles else ""
    yield f"Gaze in the picture was labelled {listed(zones)}{tilt}."
    yield from _objects(manifest, scrub)
    if manifest.detections:
        yield _given(manifest)
    elif manifest.method == "paper":
        tracker = model_name(manifest, "segmenter")
        yield f"They were found on every 20th frame by {_detector(manifest)} and tracked by {tracker}."
    else:
        finders = [_detector(manifest)] if "detector" in manifest.models else []
        if "matcher" in manifest.models:
            finders.append(f"their likeness to the examples ({model_name(manifest, 'matcher')})")
        yield (
            f"They were found on keyframes by {' or '.join(finders)}{_outlined(manifest)}, and moved "
            "with the picture in between."
        )
    if {"near_line", "far_line"} <= set(roles):
        yield f"A missed {roles['near_line']} was put at its usual offset from the {roles['far_line']}."
    yield from _vote(manifest)


def _depth(manifest: Manifest, scrub: Scrub) -> Sentences:
    scene = manifest.scene
    if not manifest.depth:
        yield (
            f"The distance at the gaze was estimated by {model_name(manifest, 'depth')}, once for each "
            f"second of a fixation, on a rectified view round the gaze ({scene.depth_side_px} px square), as "
            f"the median along the rays within {GAZE_RADIUS_DEG:g}° of the gaze. Saccades took the nearest "
            "fixation's distance."
        )
        scales = [entry.depth_scale for entry in manifest.recordings.values() if entry.depth_scale]
        if scene.object_metres and scales:
            known = counted(len(scene.object_metres), "object")
            yield f"Estimates were multiplied by {scales[0]:.2f}, to agree with {known} at a known distance."
    else:
        yield "The distance at the gaze had been determined beforehand."
    bins = [f"{label} ({span})" for label, span in scene.bins.items()]
    yield f"By that distance, a frame was labelled {listed(bins, 'or')}."


def _objects(manifest: Manifest, scrub: Scrub) -> Sentences:
    if objects := [_object(name, manifest.scene, scrub) for name in manifest.scene.objects]:
        yield f"The objects were {listed(objects)}."


def _object(name: str, scene: Scene, scrub: Scrub) -> str:
    thing, metres = scene.objects[name], scene.object_metres.get(name)
    facts = [scene.object_labels[name], f"at {metres:g} m" if metres else ""]
    facts += [f"“{scrub(phrase)}”" for phrase in thing.phrases]
    facts.append(counted(len(thing.examples), "example") if thing.examples else "")
    facts.append(f"{thing.size_cm:g} cm" if thing.size_cm else "")
    known = ", ".join(filter(None, facts))
    return f"{scrub(name)} ({known})" if known else scrub(name)


def _detector(manifest: Manifest) -> str:
    pin = manifest.models["detector"]
    thresholds = f"box threshold {box_threshold(manifest.scene, manifest.method, pin):g}"
    if pin.architecture != "detr":  # which has classes, and reads no text
        thresholds += f", text threshold {manifest.scene.text_threshold:g}"
    return f"{model_name(manifest, 'detector')} ({thresholds})"


def _outlined(manifest: Manifest) -> str:
    return f" and outlined by {model_name(manifest, 'segmenter')}" if "segmenter" in manifest.models else ""


def _given(manifest: Manifest) -> str:
    threshold = manifest.scene.box_threshold
    kept = "" if threshold is None else f", with a box threshold of {threshold:g}"
    return f"They had been detected beforehand{kept}."


def _tolerance(manifest: Manifest) -> str:
    degrees, pixels = tolerance_of(manifest.scene, manifest.method)
    sizes = [f"{size:g}{unit}" for size, unit in ((degrees, "°"), (pixels, " px")) if size is not None]
    return sizes[0] + "".join(f" ({size} without a camera calibration)" for size in sizes[1:])


def _vote(manifest: Manifest) -> Sentences:
    if manifest.method == "fast":
        yield "All frames of a fixation then took its most frequent label, unless the vote was tied."


DESCRIPTIONS: dict[tuple[str, str], Callable[[Manifest, Scrub], Sentences]] = {
    ("objects", "fast"): _appearance,
    ("objects", "paper"): _boxes,
    ("objects", "given"): _boxes,
    ("zones", "fast"): _zones,
    ("zones", "paper"): _zones,
    ("zones", "given"): _zones,
    ("depth", "fast"): _depth,
    ("depth", "given"): _depth,
}
