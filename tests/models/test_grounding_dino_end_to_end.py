import json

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
from support import make_recording


@pytest.mark.parametrize("method", ["paper", "fast"])
def test_from_a_saved_folder_to_labels(random_folder, photograph, tmp_path, monkeypatch, method):
    detect, seen = Detector.detect, []

    def detect_small(self, *arguments, **options):
        seen.append(detect(self, *arguments, **options | {"short_side_px": 200}))
        return seen[-1]

    monkeypatch.setattr(Detector, "detect", detect_small)
    images = [np.ascontiguousarray(photograph)] * 2
    recording = make_recording(tmp_path / "walk", [(250, 200)] * 2, images=images, fixations=[(0, 1)])
    scene = tmp_path / "scene.toml"
    scene.write_text(
        f"detector = {json.dumps(str(random_folder))}\nbox_threshold = 0.05\ntext_threshold = 0.05\n"
        '[objects.thing]\ndistance = "middle"\nphrases = ["bus stop sign", "hand"]\n'
    )

    gazerange.label(recording, scene, tmp_path / "run", method=method)

    labels = pd.read_csv(tmp_path / "run" / "walk" / "frame_labels.csv")
    assert labels[["auto", "object"]].to_numpy().tolist() == [["middle", "thing"]] * 2
    scores = np.array([detection.score for found in seen for detection in found])
    assert np.abs(scores - labels["score"][0]).min() < 1e-3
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
    found = tuned.detect(image, phrases, min_score=0.25, short_side_px=512)
    left, top, right, bottom = next(detection.box for detection in found if detection.name == "face")
    assert 130 < left < 225 < right < 320 and top < 125 < bottom < 240
