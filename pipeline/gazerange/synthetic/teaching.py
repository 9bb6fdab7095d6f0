"""The examples that a user would mark on a short recording of the street."""

from collections import defaultdict
from typing import Any

import cv2
import numpy as np

from gazerange.outlines import map_points
from gazerange.synthetic import street
from gazerange.synthetic.painting import true_detections
from gazerange.synthetic.script import Script

EXAMPLES_PER_THING = 2


def taught_scene(lesson: Script, recording: str) -> dict[str, Any]:
    """A scene file's content: a box round each thing in the views where most of it shows."""
    times_s = lesson.frame_times_s()
    sightings = defaultdict(list)
    for view, start_s, _ in lesson.stretches():
        frame = int(np.searchsorted(times_s, start_s))
        [detections] = true_detections(view, times_s[[frame]])
        for detection in detections:
            index = [thing.phrase for thing in view.things].index(detection.name)
            whole = map_points(view.things[index].cutout.outline, view.to_picture(times_s[[frame]], index)[0])
            shown = cv2.contourArea(detection.outline[0]) / cv2.contourArea(whole.astype(np.float32))
            sightings[detection.name].append((shown, frame, list(map(int, detection.box))))
    objects = {}
    for part in street.PARTS:
        if part.distance:
            best = sorted(sightings[part.name], reverse=True)[:EXAMPLES_PER_THING]
            examples = [{"recording": recording, "frame": frame, "box": box} for _, frame, box in best]
            objects[part.name] = {"distance": part.distance, "examples": examples}
    return {"rule": "objects", "objects": objects}
