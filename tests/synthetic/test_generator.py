import json

import cv2
import numpy as np
import pandas as pd
import pytest

import gazerange
from gazerange.recordings.discovery import find_recordings, open_recording
from gazerange.scenes.loading import load_scene
from gazerange.synthetic.generator import generate_recording
from gazerange.synthetic.photographs import cutout
from gazerange.times import nearest_sample

SMALL = {"seconds": 8, "size_px": (400, 300), "view_s": 4, "detections": True}
DISTANCE_OF = {"cup": "near", "person": "middle", "motorcycle": "far"}


@pytest.fixture(scope="module")
def street(tmp_path_factory):
    return generate_recording(tmp_path_factory.mktemp("study") / "street", "objects", seed=3, **SMALL)


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    return generate_recording(tmp_path_factory.mktemp("study") / "room", "zones", seed=3, **SMALL)


def outlines(made):
    return [json.loads(line)["detections"] for line in made.detections.read_text().splitlines()]


def gaze_by_frame(made):
    recording = open_recording(made.path)
    nearest = nearest_sample(recording.frame_times_ns, recording.gaze["timestamp_ns"])
    return recording.gaze[["x_px", "y_px"]].to_numpy()[nearest]


def test_it_is_a_sound_cloud_export(street, room):
    for made in (street, room):
        [check] = gazerange.check(made.path).recordings.values()
        assert (check.format, check.errors, check.gaze_samples) == ("neon-cloud", [], 8 * 200)
        assert check.frames == len(pd.read_csv(made.truth)) == len(pd.read_csv(made.roll))
        assert 2.4 < check.fixations / 8 < 3.6
        assert np.diff(open_recording(made.path).frame_times_ns).std() > 100_000
        truth = pd.read_csv(made.truth)["label"]
        assert set(truth) == {"near", "middle", "far", "none", "skip"}
        assert (truth == "skip").mean() < 0.2


def test_a_seed_decides_everything(tmp_path):
    def content(name, seed):
        made = generate_recording(tmp_path / name, "zones", seconds=0.5, seed=seed, size_px=(160, 120))
        return [(made.path / file).read_bytes() for file in ("gaze.csv", "truth.csv", "scene.mp4")]

    assert content("first", 1) == content("again", 1)
    assert content("other", 2)[::2] != content("first", 1)[::2]


def test_object_truth_agrees_with_the_outlines(street):
    frames = zip(pd.read_csv(street.truth)["label"], gaze_by_frame(street), outlines(street), strict=True)
    for label, point, things in frames:
        under = [
            DISTANCE_OF[thing["phrase"]]
            for thing in things
            if cv2.pointPolygonTest(np.float32(thing["polygon"]), point.tolist(), False) >= 0
        ]
        assert label in ("skip", (under or ["none"])[0])


def test_outlines_lie_on_what_is_painted(room):
    image = open_recording(room.path).video.frame(0)
    [cup] = [thing for thing in outlines(room)[0] if thing["phrase"] == "cup"]
    mask = cv2.fillPoly(np.zeros(image.shape[:2], np.uint8), [np.int32(cup["polygon"])], 255)
    assert cv2.mean(image, mask) == pytest.approx(cv2.mean(cutout("cup").image, cutout("cup").mask), abs=6)


def test_zone_truth_agrees_with_lines_at_the_true_roll(room):
    truth, roll = pd.read_csv(room.truth)["label"], np.radians(pd.read_csv(room.roll)["roll_deg"])
    agreed = []
    for label, angle, point, things in zip(truth, roll, gaze_by_frame(room), outlines(room), strict=True):
        level = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        shapes = {thing["phrase"]: np.array(thing["polygon"]) @ level for thing in things}
        if label != "skip" and "cup" in shapes:
            (x, y), person = point @ level, shapes["person"]
            near = y > (shapes["cup"][:, 1].min() + shapes["cup"][:, 1].max()) / 2
            within = person[:, 0].min() < x < person[:, 0].max()
            expected = "near" if near else "far" if y < person[:, 1].min() else "middle" if within else "none"
            agreed.append(label == expected)
    assert len(agreed) > 100
    assert np.mean(agreed) > 0.97  # a half-covered cup has another centre
    assert 8 < np.degrees(abs(roll)).max() <= 16


def test_the_plate_is_lost_both_ways(room):
    frames = outlines(room)
    table_tops = [
        min((thing["box"][1] for thing in things if thing["phrase"] == "dining table"), default=300)
        for things in frames
        if not any(thing["phrase"] == "cup" for thing in things)
    ]
    assert sum(top < 200 for top in table_tops) > 20  # covered
    assert sum(top > 230 for top in table_tops) > 10  # below the picture


def test_examples_come_from_another_recording_that_a_study_leaves_out(street):
    examples = [example for _, example in load_scene(street.examples).examples]
    assert len(examples) == 6
    assert {example.recording.resolve() for example in examples} == {street.teaching}
    assert list(find_recordings(street.path.parent)) == ["street"]
    taught, labelled = (open_recording(path).video.frame(0) for path in (street.teaching, street.path))
    assert cv2.absdiff(taught, labelled).mean() > 15
