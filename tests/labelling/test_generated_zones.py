"""The `zones` rule through real models, on a generated room."""

import json

import pytest
import tomlkit

import gazerange
from gazerange.recordings.discovery import open_recording
from gazerange.scenes.loading import load_scene
from gazerange.synthetic.generator import generate_recording
from support import make_recording, score_against_truth

SIZE = (800, 600)


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    folder = tmp_path_factory.mktemp("zones") / "room"
    return generate_recording(folder, "zones", seconds=20, seed=3, size_px=SIZE, detections=True)


@pytest.fixture(scope="module")
def true_boxes(room):
    lines = map(json.loads, room.detections.read_text().splitlines())
    names = load_scene(room.words).object_of_phrase
    return [{names[found["phrase"]]: found["box"] for found in line["detections"]} for line in lines]


def errors(run, room):
    score = score_against_truth(run, "room", room.truth)
    return score.frames - score.correct


def test_fast_makes_at_most_half_the_errors_of_the_papers_rule_on_true_outlines(room, tmp_path):
    fast = gazerange.label(room.path, room.words, tmp_path / "fast")
    paper = gazerange.label(room.path, room.words, tmp_path / "paper", "paper", room.detections)
    assert errors(fast, room) <= errors(paper, room) / 2 > 0
    table3 = fast.entry("room").table3
    assert table3.after_estimation.both > table3.before_estimation.both


def test_examples_serve_as_anchors(room, true_boxes, tmp_path):
    scene = tomlkit.parse(room.words.read_text())
    frame = next(index for index, boxes in enumerate(true_boxes) if len(boxes) == len(scene["objects"]))
    for name, box in true_boxes[frame].items():
        scene["objects"][name] = {"examples": [{"recording": str(room.path), "frame": frame, "box": box}]}
    (tmp_path / "scene.toml").write_text(tomlkit.dumps(scene))
    run = gazerange.label(room.path, tmp_path / "scene.toml", tmp_path / "run")
    assert "detector" not in run.manifest.models
    assert errors(run, room) < 0.05 * run.entry("room").frames


def test_the_papers_method_tracks_masks_and_estimates_a_hidden_plate(room, true_boxes, tmp_path):
    shown = next(index for index, boxes in enumerate(true_boxes) if "plate" in boxes)
    hidden = [index for index, boxes in enumerate(true_boxes[:80]) if "plate" not in boxes]
    video = open_recording(room.path).video
    # Only frames 18 to 20 are in the task: two in one 20-frame window, and one in the next.
    images = [video.frame(shown)] * 20 + [video.frame(hidden[len(hidden) // 2])]
    recording = make_recording(tmp_path / "r", [(400, 598)] * 21, images=images, events={"task.start": 18})
    scene = tmp_path / "scene.toml"
    scene.write_text('segmenter = "sam2.1-hiera-tiny"\n' + room.words.read_text())
    entry = gazerange.label(recording, scene, tmp_path / "run", "paper").entry("r")
    assert entry.model_calls == {"detector": 2, "segmenter": 3}
    assert (entry.table3.before_estimation.far_only, entry.table3.after_estimation.both) == (1, 3)
    assert entry.labels["near"] == 3
