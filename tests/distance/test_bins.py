"""Metres in a scene: bins, objects' labels, and what is refused."""

import json
from pathlib import Path

import numpy as np
import pytest

import gazerange
from gazerange.camera import Camera
from gazerange.errors import InputError
from gazerange.scenes.loading import parse_scene
from gazerange.scenes.scene import Scene
from support import make_recording

BINS = "labels = { face = {}, reading = { under_m = 0.4 }, reach = { under_m = 1 }, beyond = {} }\n"


def scene_of(text):
    return parse_scene(text, Path("scene.toml"))


@pytest.mark.parametrize(
    ("table", "label"),
    [
        ("phone.distance = 0.35", "reading"),
        ("phone.distance = 0.4", "reach"),
        ("tree.distance = 30", "beyond"),
        ('phone.distance = "Reach"', "reach"),
        ("Face = {}", "face"),
        ("face.distance = 1.2", "face"),
        ('face.distance = "reach"', "reach"),
    ],
)
def test_an_objects_label(table, label):
    scene = scene_of(f"{BINS}objects.floor = {{}}\nobjects.{table}")
    assert list(scene.object_labels.values()) == ["", label]
    assert Scene.model_validate_json(scene.model_dump_json()) == scene


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("labels = { a = { under_m = 2 }, b = { under_m = 1 } }", "'b' needs a larger `under_m` than 'a'"),
        ("labels = { a = { under_m = 1 }, b = { under_m = 1 } }", "'b' needs a larger"),
        ("labels = { a = { under_m = 1 }, b = {}, c = { under_m = 3 } }", "'b' needs an `under_m`"),
        ("labels = { a = { under_m = 1 }, b = {}, c = {} }", "'b' needs an `under_m`"),
        ("labels = { near = {}, middle = { under_m = 2 }, far = {} }", "'near' needs an `under_m`"),
        ("labels = { a = { under_m = 0 } }", "labels.a.under_m"),
        ("labels = { a = { under_m = true } }", "labels.a.under_m"),
        ("objects.phone.distance = 0.35", r"objects.phone.distance: is 0.35 m, but .* \[labels\]"),
        ('rule = "fixed"\ndistance = 2', "the labels have no bins"),
        ("labels.a.under_m = 1\nobjects.tree.distance = 9", "no label's bin reaches that far"),
        (BINS + "objects.reach.distance = 3", "named like the label for 0.4 m to under 1 m"),
        (BINS + 'objects.phone.distance = "35 cm"', "Metres are a bare number"),
        *((f"{BINS}objects.phone.distance = {bad}", "above 0") for bad in ("0", "-1", "nan", "inf", "true")),
    ],
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=message):
        scene_of(text)


def test_metres_come_from_the_best_source_that_a_frame_has(tmp_path):
    camera = Camera(np.array([[200, 0, 160], [0, 200, 120], [0, 0, 1.0]]), np.zeros(5))
    gaze_px = [(150, 100)] * 3 + [(300, 220)]
    recording = make_recording(tmp_path / "r", gaze_px, fixations=[(0, 1)], camera=camera)
    cut, whole = [110, 0, 210, 140], [110, 90, 210, 150]
    lines = [
        json.dumps({"frame_index": index, "detections": [{"phrase": "book", "score": 0.9, "box": box}]})
        for index, box in enumerate([whole, whole, cut, whole])
    ]
    (tmp_path / "boxes.jsonl").write_text("\n".join(lines))
    scene = scene_of(BINS + 'objects.book = { distance = 0.35, size_cm = 15, phrases = ["book"] }')
    run = gazerange.label(recording, scene, tmp_path / "run", detections=tmp_path / "boxes.jsonl")
    frames = run.frame_labels("r")
    assert frames["auto"].tolist() == ["reading", "reading", "reading", ""]
    assert frames["distance_source"].tolist() == ["size", "size", "scene", ""]
    assert frames["distance_m"].tolist() == pytest.approx([0.3, 0.3, 0.35, np.nan], nan_ok=True)
    assert run.fixation_labels("r", "distance_m", "distance_source").to_numpy().tolist() == [[0.3, "size"]]


def test_fixed_intervals_may_be_metres(tmp_path):
    recording = make_recording(tmp_path / "r", [(9, 9)] * 4, events={"a": 0, "b": 2, "c": 3})
    intervals = '[{ start = "a", end = "b", distance = 2 }, { start = "b", end = "c", distance = "face" }]'
    scene = scene_of(f'{BINS}rule = "fixed"\nintervals = {intervals}')
    frames = gazerange.label(recording, scene, tmp_path / "run").frame_labels("r")
    assert frames["auto"].tolist()[:3] == ["beyond", "beyond", "face"]
    assert frames["distance_m"].fillna(0).tolist() == [2, 2, 0, 0]
    assert frames["distance_source"].tolist() == ["scene", "scene", "", ""]
