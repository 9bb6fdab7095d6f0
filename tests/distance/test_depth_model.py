"""The `depth` rule with a model: its geometry by an exact stand-in, and its path by random weights."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
import skimage.data

import gazerange
from benchmarks.exact_depth import NEON, NEON_SIZE_PX, ExactDepth, direction_picture, true_distances_m
from benchmarks.random_depth_model import save_random_depth_model
from gazerange.camera import Camera
from gazerange.errors import InputError
from gazerange.inference import loaded_models
from gazerange.inference.rectified_view import RectifiedView
from gazerange.models.depth_anything import INDOOR_FOCAL_LENGTH, OUTDOOR_FOCAL_LENGTH, DepthEstimator
from gazerange.models.lock import resolve
from gazerange.models.weights import ModelUnavailable, model_folder
from gazerange.recordings.discovery import open_recording
from gazerange.scenes.loading import parse_scene
from gazerange.scenes.scene import Scene
from gazerange.sources.choice import models_for
from gazerange.sources.depth.samples import sample_of_frames
from support import frame_time, make_recording

BINS = {"near": {"under_m": 1}, "middle": {"under_m": 3}, "far": {}}
BINS_TOML = "labels = { near = { under_m = 1 }, far = {} }\n"
SMALL = Camera(np.array([[200, 0, 160], [0, 200, 120], [0, 0, 1.0]]), np.zeros(5))
FISHEYE = Camera(SMALL.matrix, np.array([-0.02, 0.01, 0, 0]), is_fisheye=True)


@pytest.fixture(scope="module")
def random_folder(tmp_path_factory):
    folder = save_random_depth_model(tmp_path_factory.mktemp("models") / "random-depth")
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def label_with(tmp_path, monkeypatch, random_folder):
    def label_with(stand_in, recording, **settings):
        monkeypatch.setattr(loaded_models, "load_model", lambda *arguments: stand_in)
        scene = Scene(
            rule="depth", labels=BINS, depth_model=str(random_folder), depth_side_px=126, **settings
        )
        return gazerange.label(recording, scene, tmp_path / "run")

    return label_with


def looking_at(folder, points_px, picture, camera):
    """A fixation of one frame on each point."""
    fixations = [(index, index) for index in range(len(points_px))]
    return make_recording(
        folder, points_px, images=[picture] * len(points_px), fixations=fixations, camera=camera
    )


def test_distance_is_within_2_percent_across_neons_picture(tmp_path, label_with):
    points_px = [(x, y) for x in (30, 420, 800, 1570) for y in (30, 600, 1170)]
    picture = direction_picture(NEON, NEON_SIZE_PX)
    recording = looking_at(tmp_path / "r", points_px, picture, NEON)
    [(_, decoded)] = open_recording(recording).video.frames([0])
    shift = decoded.mean(axis=(0, 1)) - picture.mean(axis=(0, 1))
    frames = label_with(ExactDepth(INDOOR_FOCAL_LENGTH, colour_shift=shift), recording).frame_labels("r")
    true_m = true_distances_m(NEON, points_px)
    assert frames["distance_m"].to_numpy() == pytest.approx(true_m, rel=0.02)
    assert frames["auto"].tolist() == np.where(true_m < 3, "middle", "far").tolist()
    assert set(frames["distance_source"]) == {"depth_model"}


def test_a_fisheye_and_the_outdoor_view():
    view = RectifiedView.towards((300, 40), FISHEYE, (320, 240), OUTDOOR_FOCAL_LENGTH, 126)
    [depth_m] = ExactDepth(OUTDOOR_FOCAL_LENGTH).estimate([view.of(direction_picture(FISHEYE, (320, 240)))])
    found_m = np.median(view.distances_near((300, 40), depth_m, 1.5))
    assert found_m == pytest.approx(true_distances_m(FISHEYE, [(300, 40)])[0], rel=0.02)


def test_known_distances_correct_the_scale(tmp_path, label_with):
    points_px = [(160, 120), (60, 60)]
    recording = looking_at(tmp_path / "r", points_px, direction_picture(SMALL, (320, 240)), SMALL)
    example = {"recording": recording, "frame": 0, "box": [240, 140, 260, 160]}
    wall = {"distance": float(true_distances_m(SMALL, [(250, 150)])[0]), "examples": [example]}
    run = label_with(ExactDepth(INDOOR_FOCAL_LENGTH, factor=2.5), recording, objects={"wall": wall})
    assert run.entry("r").depth_scale == pytest.approx(0.4, rel=0.01)
    assert run.frame_labels("r")["distance_m"].tolist() == pytest.approx(
        true_distances_m(SMALL, points_px), rel=0.02
    )
    assert "multiplied by 0.40" in gazerange.report(run).path.read_text()


def test_a_recording_with_no_usable_gaze(tmp_path, label_with):
    recording = make_recording(tmp_path / "r", [(9, 9)] * 3 + [(-5, 9)], blinks=[0, 1, 2], camera=SMALL)
    assert label_with(None, recording).entry("r").unassigned == {"blink": 3, "gaze_outside_frame": 1}


class DepthByBrightness:
    focal_length = INDOOR_FOCAL_LENGTH

    def estimate(self, images):
        return np.where(np.array(images)[..., 0] > 128, 10.0, 0.4)


def test_at_a_depth_edge_the_distance_is_one_sides_and_confidence_falls(tmp_path, label_with):
    picture = np.full((240, 320, 3), 30, np.uint8)
    picture[:, 160:] = 230
    recording = looking_at(tmp_path / "r", [(100, 120), (158, 120), (161, 120), (220, 120)], picture, SMALL)
    frames = label_with(DepthByBrightness(), recording).frame_labels("r")
    assert frames["distance_m"].tolist() == pytest.approx([0.4, 0.4, 10, 10], rel=0.02)
    assert frames["confidence"].tolist() == pytest.approx([1, 0.67, 0.67, 1], abs=0.12)


def test_a_fixation_costs_a_pass_a_second_and_pursuit_a_few():
    ids = pd.array([1] * 10 + [None] * 2 + [2] * 50 + [None] * 60, "Int64")
    samples = sample_of_frames(pd.DataFrame({"timestamp": frame_time(np.arange(122)), "fixation_id": ids}))
    assert samples[:64].tolist() == [5] * 11 + [24] * 26 + [49] * 27
    assert 6 <= samples[65:].nunique() <= 8
    assert (abs(samples - samples.index)[65:] <= 5).all()


def test_the_whole_path_with_the_real_architecture(tmp_path, random_folder, caplog):
    photograph = np.ascontiguousarray(skimage.data.astronaut()[:240, :320])
    images = [np.full_like(photograph, 100), *[photograph] * 4]
    gaze_px, fixations = [(50, 50)] * 3 + [(250, 200)] * 2, [(0, 0), (1, 2), (3, 4)]
    recording = make_recording(tmp_path / "r", gaze_px, images=images, fixations=fixations)
    scene = tmp_path / "scene.toml"
    scene.write_text(f'rule = "depth"\ndepth_model = "{random_folder.as_posix()}"\n{BINS_TOML}')
    run = gazerange.label(recording, scene, tmp_path / "run")
    frames = run.frame_labels("r")
    assert frames["reason"].tolist() == ["no_video", "", "", "", ""]
    assert frames["distance_m"][1:].between(0, 25).all()
    assert frames["distance_m"].nunique() == run.entry("r").model_calls["depth"] == 2
    assert "no camera calibration" in caplog.text
    assert not gazerange.label(recording, scene, run.folder).entry("r").model_calls
    assert gazerange.rerun(run, tmp_path / "again").identical
    gazerange.render(run, out=tmp_path / "film.mp4")


def test_half_precision_agrees_and_relative_models_are_refused(tmp_path, random_folder):
    images = [skimage.data.astronaut()[:56, :56], skimage.data.coffee()[:56, :56]]
    full, half = (DepthEstimator(resolve(str(random_folder)), "cpu", one) for one in ("float32", "float16"))
    assert half.estimate(images) == pytest.approx(full.estimate(images), rel=0.02)
    folder = shutil.copytree(random_folder, tmp_path / "relative")
    config = json.loads((folder / "config.json").read_text()) | {"depth_estimation_type": "relative"}
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(InputError, match="gives relative depth"):
        DepthEstimator(resolve(str(folder)), "cpu", "float32")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the labels have no bins"),
        ("labels = { face = {}, near = { under_m = 1 } }", "'face' needs an `under_m`"),
        (BINS_TOML + 'depth_model = "dinov2-small"', "not Depth Anything"),
        (BINS_TOML + "objects.desk.distance = 0.6", "needs `examples`"),
    ],
)
def test_refused_scenes(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        models_for(parse_scene(f'rule = "depth"\n{text}', tmp_path / "scene.toml"), "fast")


@pytest.mark.parametrize(
    ("name", "focal_length"), [("indoor", INDOOR_FOCAL_LENGTH), ("outdoor", OUTDOOR_FOCAL_LENGTH)]
)
def test_real_weights_put_the_phone_nearer_than_the_trees(tmp_path, samples, name, focal_length):
    pin = resolve(f"depth-anything-v2-{name}")
    try:
        model_folder(pin)
    except ModelUnavailable as error:
        pytest.skip(error.problem)
    assert DepthEstimator(pin, "cpu", "float32").focal_length == focal_length
    run = gazerange.label(
        samples / "window" / "native", Scene(rule="depth", labels=BINS, depth_model=pin.name), tmp_path
    )
    frames = run.frame_labels("native").merge(pd.read_csv(samples / "window" / "truth.csv"), on="timestamp")
    metres = frames.groupby("label")["distance_m"].median()
    assert metres["far"] > 2 * metres["near"]


@pytest.mark.parametrize("camera", [NEON, FISHEYE, Camera(NEON.matrix, np.linspace(0.01, 0.002, 14))])
def test_pixels_undoes_rays_into_the_corners(camera):
    points_px = np.array([(0, 0), (0.3, 1), (1, 1), (2, 1.5)]) * camera.matrix[:2, 2]
    assert camera.pixels(camera.rays(points_px)) == pytest.approx(points_px, abs=0.05)
