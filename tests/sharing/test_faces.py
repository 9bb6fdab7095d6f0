"""With the real networks, on the astronaut's portrait that comes with scikit-image."""

import json
import subprocess
import sys

import av
import cv2
import numpy as np
import pytest
import skimage.data

import gazerange
from gazerange.errors import GazerangeError
from gazerange.inference.faces import FindFaces
from gazerange.inference.loaded_models import InferenceSettings, LoadedModels
from gazerange.models.lock import resolve
from gazerange.recordings.discovery import open_recording
from gazerange.recordings.rotation import UPRIGHT, Rotation
from gazerange.sharing.mosaic import boxes_to_cover
from gazerange.sharing.search import FACE_DETECTOR, MIN_FACE_SCORE
from support import make_recording

PORTRAIT = skimage.data.astronaut()
FACE_CENTRE_PX, FACE_WIDTH_PX = (224, 120), 95
FEATURES_PX = np.array([(203, 101), (247, 103), (224, 127), (205, 143), (243, 145)])  # eyes, nose and mouth


def picture(centre_px, width_px, turn_deg=0, size_px=(1600, 1200)):
    """A picture with that face in it, and where those of its features lie that are in view."""
    scale = width_px / FACE_WIDTH_PX
    matrix = cv2.getRotationMatrix2D(FACE_CENTRE_PX, turn_deg, scale)
    matrix[:, 2] += np.subtract(centre_px, FACE_CENTRE_PX)
    image = cv2.warpAffine(
        cv2.GaussianBlur(PORTRAIT, (0, 0), 0.4 / scale), matrix, size_px, borderValue=[90] * 3
    )
    features_px = FEATURES_PX @ matrix[:, :2].T + matrix[:, 2]
    return image, features_px[((features_px >= 0) & (features_px < size_px)).all(axis=1)]


def faces_in(images, rotation=UPRIGHT):
    request = FindFaces(0, len(images) - 1, 8, rotation, MIN_FACE_SCORE)
    frames = [av.VideoFrame.from_ndarray(np.ascontiguousarray(image), format="rgb24") for image in images]
    models = LoadedModels(InferenceSettings({"face_detector": resolve(FACE_DETECTOR)}))
    return request.compute([request.prepare(0, frame) for frame in frames], models)


def are_covered(points_px, faces):
    boxes = np.reshape(boxes_to_cover([faces], 0), (-1, 1, 4))
    inside = ((boxes[..., :2] <= points_px) & (points_px <= boxes[..., 2:])).all(axis=2)
    return len(points_px) > 0 and inside.any(axis=0).all()


@pytest.mark.parametrize(
    ("centre_px", "width_px", "turn_deg"),
    [
        pytest.param((1300, 300), 40, 0, id="distant"),
        pytest.param((800, 600), 1300, 0, id="filling the picture"),
        pytest.param((500, 800), 120, 55, id="tilted"),
        pytest.param((900, 500), 250, -90, id="lying"),
        pytest.param((700, 600), 250, 180, id="upside down"),
        pytest.param((700, -10), 200, 0, id="eyes above the picture"),
        pytest.param((5, 500), 200, 0, id="half left of the picture"),
        pytest.param((1595, 500), 200, 0, id="half right of the picture"),
        pytest.param((700, 1190), 200, 0, id="mouth below the picture"),
    ],
)
def test_a_face_is_covered(centre_px, width_px, turn_deg):
    image, features_px = picture(centre_px, width_px, turn_deg)
    assert are_covered(features_px, *faces_in([image]))


def test_pictures_without_faces_are_left_alone():
    for image in (skimage.data.coffee(), np.full((240, 320, 3), 100, np.uint8)):
        assert faces_in([image]) == [[]]


def test_a_small_moving_face_is_found_on_the_frames_between_keyframes():
    images, features = zip(*(picture((300 + 40 * step, 400), 50) for step in range(9)), strict=True)
    assert all(map(are_covered, features, faces_in(images)))


@pytest.mark.parametrize("rotation", [Rotation(90), Rotation(270, is_mirrored=True)])
def test_video_stored_on_its_side_is_searched_upright(rotation):
    upright, features_px = picture((300, 900), 45, size_px=(1200, 1600))
    stored = np.rot90(upright, rotation.clockwise_deg // 90)
    stored = stored[::-1] if rotation.is_mirrored else stored
    assert are_covered(rotation.to_stored_px(features_px, (1600, 1200)), *faces_in([stored], rotation))


def test_faces_alone_need_no_detector_for_words(tmp_path):
    image, _ = picture((160, 100), 95, size_px=(320, 240))
    original = make_recording(tmp_path / "P01", [(10, 10)] * 3, images=[image] * 3)
    code = (
        "import sys, gazerange; gazerange.anonymise(*sys.argv[1:], phrases='Faces');"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, original, tmp_path / "out"], check=True)

    record = json.loads((tmp_path / "out" / "P01" / "anonymised.json").read_text())
    assert (record["frames_with"], record["detector_sha256"]) == ({"face": 3}, None)
    assert record["face_detector_sha256"] == resolve(FACE_DETECTOR).sha256
    change = np.abs(open_recording(tmp_path / "out" / "P01").video.frame(1).astype(int) - image)
    assert change[70:140, 125:195].mean() > 3 * change[200:].mean()


def test_the_detector_can_be_carried_and_a_changed_file_is_refused(tmp_path, monkeypatch):
    gazerange.models.fetch(FACE_DETECTOR, to=tmp_path / "carried")
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path / "empty"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.delenv("GAZERANGE_MODELS", raising=False)
    original = make_recording(tmp_path / "P01", [(10, 10)])
    with pytest.raises(GazerangeError, match=f"models fetch {FACE_DETECTOR} --to DIR"):
        gazerange.anonymise(original, tmp_path / "out", phrases="face")

    monkeypatch.setenv("GAZERANGE_MODELS", str(tmp_path / "carried"))
    assert gazerange.models.verify(FACE_DETECTOR).errors == []
    [wheel] = (tmp_path / "carried" / FACE_DETECTOR).iterdir()
    wheel.write_bytes(b"other")
    with pytest.raises(GazerangeError, match="is pinned to"):
        gazerange.anonymise(original, tmp_path / "out", phrases="face")
    assert not (tmp_path / "out").exists()
