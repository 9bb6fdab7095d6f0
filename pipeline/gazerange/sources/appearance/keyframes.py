"""Phrases as training rows: the detector runs on a few keyframes, chosen to cover what was looked at."""

from collections.abc import Sequence

import numpy as np

from gazerange.arrays import Floats
from gazerange.detections import Detection
from gazerange.inference.description import unit_length
from gazerange.rules.objects import area_px
from gazerange.scenes.scene import Scene
from gazerange.sources.appearance.learner import learnt_tolerance
from gazerange.sources.appearance.patches import MarkedFrame, keyframe_request, marked_rows
from gazerange.sources.appearance.training_set import Classes, Origin, TrainingSet
from gazerange.sources.phrases import find_boxes, outline_boxes
from gazerange.sources.source import Inputs

COVERED = 0.75  # cosine between a sample and a keyframe's patch
# A detector can miss a thing on any one frame, so even a view that never changes gets several keyframes.
FRAMES_PER_KEYFRAME_AT_MOST, FRAMES_PER_KEYFRAME_AT_LEAST = 600, 180
EXTRA_KEYFRAMES = 3  # allowed however short the video
DOUBTFUL_SCORE = 0.2


def keyframe_rows(
    frame_indices: Sequence[int], features: Floats, scene: Scene, inputs: Inputs
) -> list[TrainingSet]:
    """`features` describe the gaze on each of the frames, from the whole frame and at unit length."""
    span = frame_indices[-1] - frame_indices[0]
    count = span // FRAMES_PER_KEYFRAME_AT_MOST + 1
    chosen = sorted({int((step + 0.5) / count * len(frame_indices)) for step in range(count)})
    alike = features @ features.T > COVERED
    uncovered, parts = np.ones(len(features), bool), []
    most = span // FRAMES_PER_KEYFRAME_AT_LEAST + EXTRA_KEYFRAMES
    while chosen:
        for rows in _rows_of([frame_indices[row] for row in chosen], scene, inputs):
            uncovered &= ~(features @ unit_length(rows.whole.features).T > COVERED).any(axis=1)
            parts.append(rows)
        uncovered &= ~alike[chosen].any(axis=0)
        uncovered[chosen] = False
        # Next, the sample that is like the most others that no keyframe shows.
        gains = alike[:, uncovered].sum(axis=1) * uncovered
        chosen = [int(gains.argmax())] if gains.any() and len(parts) < most else []
    return parts


def _rows_of(keyframes: list[int], scene: Scene, inputs: Inputs) -> list[TrainingSet]:
    boxes = find_boxes(keyframes, scene, "fast", inputs)
    outlined = outline_boxes({keyframe: found.accepted for keyframe, found in boxes.items()}, inputs)
    frames = []
    for keyframe, (accepted, weak) in boxes.items():
        doubtful = [box for box in weak if box.score > DOUBTFUL_SCORE and not _repeats(box, accepted)]
        frames.append(MarkedFrame(keyframe, inputs.size_px, outlined[keyframe], doubtful))
    requests = [keyframe_request(frame) for frame in frames]
    classes = Classes.of(scene)
    # What the detector misses, or was not asked for, says nothing against what people taught.
    taught = {classes.named(name or "") for name, _ in scene.examples}
    taught |= {classes.named(code.label) for code in scene.coded}
    unsearched = np.isin(np.arange(len(classes.labels)), list(taught))
    tolerance_px = learnt_tolerance(scene).in_px(inputs.recording.camera, inputs.size_px[0])
    return [
        marked_rows(frame, request, features, classes, Origin.DETECTOR, unsearched, tolerance_px)
        for frame, request, features in zip(
            frames, requests, inputs.executor.results(inputs.video, requests), strict=True
        )
    ]


def _repeats(weak: Detection, accepted: list[Detection]) -> bool:
    """Whether a weak box lies mostly within an accepted one, and so casts no doubt on its surroundings."""
    for box in accepted:
        overlap_px = np.minimum(weak.box[2:], box.box[2:]) - np.maximum(weak.box[:2], box.box[:2])
        if overlap_px.clip(min=0).prod() > area_px(weak) / 2:
            return True
    return False
