"""Each reader through `label`, with boxes given in place of a model."""

import json

import pytest

import gazerange

SCENE = 'rule = "objects"\n[objects.target]\ndistance = "near"\nphrases = ["target"]\n'


@pytest.mark.parametrize(
    ("name", "count", "box", "inside", "outside"),
    [
        ("tobii-g3/table-card", 130, [880, 520, 1030, 660], [5], [45, 85]),  # the card
        ("tobii-g3/walk-round", 157, [880, 640, 1000, 790], [55, 100, 150], [10]),  # the bottle, when close
        ("pupil-player-export", 58, [320, 420, 430, 520], [55], [5, 20, 40]),  # people at the left
    ],
)
def test_real_recordings_are_labelled_by_where_the_gaze_is(
    samples, tmp_path, name, count, box, inside, outside
):
    (scene := tmp_path / "scene.toml").write_text(SCENE)
    found = [{"phrase": "target", "score": 0.9, "box": box}]
    lines = (json.dumps({"frame_index": index, "detections": found}) for index in range(count))
    (detections := tmp_path / "found.jsonl").write_text("\n".join(lines))
    run = gazerange.label(samples / name, scene, tmp_path / "run", detections=detections)
    [recording] = run.recordings
    labels = run.frame_labels(recording)["auto"]
    assert len(labels) == count
    assert labels[inside + outside].tolist() == ["near"] * len(inside) + [""] * len(outside)
    assert len(run.fixation_labels(recording)) > 0
