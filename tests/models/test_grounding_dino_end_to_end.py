import json
from functools import partialmethod

import numpy as np
import pandas as pd
import pytest
import skimage.data

import gazerange
from benchmarks.random_grounding_dino import differences
from gazerange.files import sha256_of
from gazerange.models.detectors import Detector, load_detector
from gazerange.models.lock import resolve
from gazerange.models.weights import ModelUnavailable
from gazerange.recordings.discovery import open_recording
from support import make_recording


@pytest.mark.parametrize("method", ["paper", "fast"])
def test_from_a_saved_folder_to_labels(random_folder, detectors, photograph, tmp_path, monkeypatch, method):
    monkeypatch.setattr(Detector, "detect", partialmethod(Detector.detect, short_side_px=200))
    images, phrases = [np.ascontiguousarray(photograph)] * 2, ["bus stop sign", "hand"]
    # Random weights put boxes anywhere, so the wearer is made to look at the best one.
    frame = open_recording(make_recording(tmp_path / "trial", [(0, 0)] * 2, images=images)).video.frame(0)
    best = detectors("grounding-dino", False).detect([frame], phrases, min_score=0, text_threshold=0)[0][0]
    gaze_px = tuple(np.reshape(best.box, (2, 2)).mean(axis=0))
    recording = make_recording(tmp_path / "walk", [gaze_px] * 2, images=images, fixations=[(0, 1)])
    scene = tmp_path / "scene.toml"
    scene.write_text(
        f"detector = {json.dumps(str(random_folder))}\n"
        f"box_threshold = {best.score - 1e-3}\ntext_threshold = 0\ntolerance_px = 20\n"
        f'[objects.thing]\ndistance = "middle"\nphrases = {phrases}\n'
    )

    gazerange.label(recording, scene, tmp_path / "run", method=method)

    labels = pd.read_csv(tmp_path / "run" / "walk" / "frame_labels.csv")
    assert labels.loc[0, ["auto", "object"]].tolist() == ["middle", "thing"]
    if method == "paper":
        assert labels["score"][0] == pytest.approx(best.score, abs=2e-3)
    assert sha256_of(random_folder / "model.safetensors") in (tmp_path / "run" / "run.json").read_text()


def test_with_the_real_weights_where_they_can_be_had():
    pin = resolve("grounding-dino-tiny")
    try:
        stock = load_detector(pin, "cpu", tuned=False)
    except ModelUnavailable as error:
        pytest.skip(str(error))
    tuned, image, phrases = load_detector(pin, "cpu", tuned=True), skimage.data.astronaut(), ["face", "flag"]

    gaps = differences(stock, tuned, image, phrases, 512)
    assert gaps["logits"] < 0.01 and gaps["boxes"] < 0.001
    [found] = tuned.detect([image], phrases, min_score=0.25, short_side_px=512)
    left, top, right, bottom = next(detection.box for detection in found if detection.name == "face")
    assert 130 < left < 225 < right < 320 and top < 125 < bottom < 240
