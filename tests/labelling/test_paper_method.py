"""`--method paper --detections` against the published rules, written out a second time in plain Python."""

import json
import math
from collections import Counter
from statistics import mean

import numpy as np
import pytest
from skimage.draw import polygon as polygon_pixels

import gazerange
from support import make_recording

WIDTH, HEIGHT, FRAMES = 320, 240, 400
OUTDOORS = {
    "cell phone": "near",
    "hand": "near",
    "sign": "middle",
    "bus stop sign": "middle",
    "building": "far",
}


def found(phrase, x, y, width, height):
    return {"phrase": phrase, "score": 0.8, "box": [x, y, x + width, y + height]}


def centre(box):
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def random_gaze(rng):
    return [tuple(point) for point in rng.uniform((0, 0), (WIDTH, HEIGHT), (FRAMES, 2)).round(2)]


def outdoor_label(gaze, detections):
    candidates = []
    for detection in detections:
        x1, y1, x2, y2 = detection["box"]
        gap = math.dist(gaze, (min(max(gaze[0], x1), x2), min(max(gaze[1], y1), y2)))
        if gap <= 10:
            candidates.append((gap, (x2 - x1) * (y2 - y1), OUTDOORS[detection["phrase"]]))
    return min(candidates)[2] if candidates else ""


def test_outdoor_labels_equal_the_published_rule(tmp_path, detections_file):
    rng = np.random.default_rng(0)
    gaze = random_gaze(rng)
    frames = [
        [
            found(phrase, *rng.uniform(0, 200, 2), *rng.uniform(20, 160, 2))
            for phrase in OUTDOORS
            if rng.random() < 0.7
        ]
        for _ in gaze
    ]
    recording = make_recording(tmp_path / "walk", gaze, blinks=range(50), fixations=[(0, FRAMES - 1)])
    run = gazerange.label(recording, "gazedepth-outdoor", tmp_path / "run", "paper", detections_file(frames))
    labels = run.frame_labels("walk")["auto"].tolist()
    assert labels == [outdoor_label(*pair) for pair in zip(gaze, frames, strict=True)]
    assert set(labels) == {"near", "middle", "far", ""}


def indoor_frame(rng):
    things = [found("screen", 100, 0, 120, 40), found("hand", 100, 200, 50, 40)]
    things += [
        found("lady", rng.uniform(60, 160), rng.uniform(20, 130), 90, 80) for _ in range(rng.integers(3))
    ]
    things += [
        found("plate", rng.uniform(80, 220), rng.uniform(150, 220), 30, 16) for _ in range(rng.integers(3))
    ]
    if rng.random() < 0.3:
        things.append(found("plate", 150, 10, 20, 10))
    if rng.random() < 0.8:
        rise = int(rng.integers(-40, 40))
        corners = [[20, 150 - rise], [300, 150 + rise], [300, 190 + rise], [20, 190 - rise]]
        things.append(found("brown table", 20, 110, 280, 120) | {"polygon": corners})
    return things


def indoor_anchors(things):
    boxes = {
        phrase: [t["box"] for t in things if t["phrase"] == phrase] for phrase in ("screen", "plate", "lady")
    }
    plates = [
        (x, y)
        for x, y in map(centre, boxes["plate"])
        if not any(x1 <= x <= x2 and y1 <= y <= y2 for x1, y1, x2, y2 in boxes["screen"])
    ]
    ladies = [box for box in boxes["lady"] if all(centre(box)[1] <= y for _, y in plates)]
    slope = 0
    for table in (thing for thing in things if "polygon" in thing):
        ys, xs = polygon_pixels(*np.array(table["polygon"]).T[::-1])
        slope = np.polyfit(xs, ys, 1)[0]
    return plates, max(ladies, default=None), slope


def indoor_label(gaze, plates, lady, slope):
    x, y = gaze
    if plates and y > mean(p[1] for p in plates) + slope * (x - mean(p[0] for p in plates)):
        return "near"
    if lady and y < lady[1] + slope * (x - centre(lady)[0]):
        return "far"
    return "middle" if lady and lady[0] <= x <= lady[2] else ""


def test_indoor_labels_and_table_3_equal_the_published_rule(tmp_path, detections_file):
    rng = np.random.default_rng(1)
    gaze = random_gaze(rng)
    frames = [indoor_frame(rng) for _ in gaze]
    before = [indoor_anchors(things) for things in frames]
    gap = mean(
        min(math.dist((centre(lady)[0], lady[3]), plate) for plate in plates)
        for plates, lady, _ in before
        if plates and lady
    )
    after = []
    for plates, lady, slope in before:
        if lady and not plates:
            x, y = (
                centre(lady)[0] - gap * math.sin(math.atan(slope)),
                lady[3] + gap * math.cos(math.atan(slope)),
            )
            plates = [(x, y)] if 0 <= x < WIDTH and 0 <= y < HEIGHT else []
        after.append((plates, lady, slope))

    recording = make_recording(tmp_path / "game", gaze)
    run = gazerange.label(recording, "gazedepth-indoor", tmp_path / "run", "paper", detections_file(frames))
    table = run.frame_labels("game")
    assert table["auto"].tolist() == [
        indoor_label(point, *zones) for point, zones in zip(gaze, after, strict=True)
    ]
    assert set(table["reason"]) == {"", "no_anchor", "outside_zones"}
    table3 = run.entry("game").table3
    for counted, anchors in ((table3.before_estimation, before), (table3.after_estimation, after)):
        cases = Counter((bool(plates), bool(lady)) for plates, lady, _ in anchors)
        expected = [cases[True, True], cases[False, True], cases[True, False], cases[False, False]]
        assert [count for _, count in counted] == expected
        assert min(expected) > 0
    assert table3.after_estimation.both > table3.before_estimation.both


@pytest.mark.parametrize(
    ("scene", "method", "labelled"),
    [("gazedepth-indoor", "paper", 16), ("gazedepth-indoor", "fast", 1), ("gazedepth-outdoor", "paper", 1)],
)
def test_only_the_papers_indoor_rule_reaches_half_a_second_for_gaze(
    tmp_path, detections_file, scene, method, labelled
):
    things = [found("plate", 0, 0, 20, 20), found("hand", 90, 90, 20, 20)]
    recording = make_recording(tmp_path / "r", [(100, 100)] + [None] * 29)
    run = gazerange.label(recording, scene, tmp_path / "run", method, detections_file([things] * 30))
    assert (run.entry("r").labels["near"], run.entry("r").unassigned) == (
        labelled,
        {"no_gaze": 30 - labelled},
    )


def test_the_authors_outdoor_files_are_read(tmp_path, write):
    line = {
        "frame_idx": 1,
        "fps": 30,
        "detections": [{"phrase": "Building.", "score": 0.4, "bbox_xyxy_px": [0, 0, 9, 9]}],
    }
    recording = make_recording(tmp_path / "r", [(5, 5)] * 2)
    run = gazerange.label(
        recording, "gazedepth-outdoor", tmp_path / "run", "paper", write("d.jsonl", json.dumps(line))
    )
    assert run.frame_labels("r")["auto"].tolist() == ["", "far"]
