"""An outline that is not its whole object gives no metres."""

import json

import numpy as np
import pytest

import gazerange
from gazerange.camera import Camera
from gazerange.detections import Detection
from gazerange.rules.occlusion import is_cut_short_by, is_fragment, points_below
from gazerange.scenes.scene import Scene
from support import make_recording

SIZE_PX = (400, 300)
THING = Detection("thing", 1, (150, 100, 250, 160))


def shape(*corners):
    return Detection.from_outline("", 1, (np.array(corners, np.float32),))


@pytest.mark.parametrize(
    ("below", "is_hidden"),
    [
        (Detection("table in front", 1, (0, 162, 399, 299)), True),
        (Detection("the rest of it", 1, (150, 100, 250, 280)), True),
        (
            shape((0, 120), (148, 120), (148, 162), (252, 162), (252, 120), (399, 120), (399, 299), (0, 299)),
            False,
        ),
        (Detection("a stand", 1, (190, 162, 210, 200)), False),
        (Detection("floor far below", 1, (0, 200, 399, 299)), False),
        (Detection("itself again", 1, (148, 98, 252, 175)), False),
    ],
)
def test_what_lies_below(below, is_hidden):
    assert is_cut_short_by(THING, below, SIZE_PX) == is_hidden


def test_fragments_and_the_points_below():
    assert is_fragment(shape((0, 0), (99, 0), (99, 9), (9, 9), (9, 99), (0, 99)), SIZE_PX)
    assert not is_fragment(THING, SIZE_PX)
    assert points_below(THING, SIZE_PX) == ((165, 172), (200, 172), (235, 172))
    assert not points_below(Detection("", 1, (0, 200, 50, 295)), SIZE_PX)


def test_a_box_that_a_nearer_object_touches_has_no_metres(tmp_path):
    camera = Camera(np.array([[200, 0, 160], [0, 200, 120], [0, 0, 1.0]]), np.zeros(5))
    recording = make_recording(tmp_path / "r", [(160, 100)] * 3, camera=camera)
    chair = {"phrase": "chair", "box": [110, 90, 210, 150]}
    others = [("table", [0, 140, 320, 240]), ("table", [0, 200, 320, 240]), ("wall", [0, 0, 320, 240])]
    lines = [
        json.dumps({"frame_index": index, "detections": [chair, {"phrase": name, "box": box}]})
        for index, (name, box) in enumerate(others)
    ]
    (tmp_path / "boxes.jsonl").write_text("\n".join(lines))
    objects = {"table": {"distance": "near"}, "wall": {"distance": "far"}}
    scene = Scene(objects=objects | {"chair": {"distance": "middle", "size_cm": 90}})
    run = gazerange.label(recording, scene, tmp_path / "run", detections=tmp_path / "boxes.jsonl")
    assert run.frame_labels("r")["distance_m"].tolist() == pytest.approx([np.nan, 1.8, 1.8], nan_ok=True)
