"""The `depth` rule: its geometry, its speed, and its metres against those that `kitchen` measured."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import gazerange
from benchmarks.exact_depth import NEON, NEON_SIZE_PX, ExactDepth, direction_picture, true_distances_m
from benchmarks.inputs import long_recording
from benchmarks.measure import SAMPLES, print_table
from benchmarks.random_depth_model import save_random_depth_model
from gazerange.display import percent
from gazerange.inference.depth import GAZE_RADIUS_DEG
from gazerange.inference.rectified_view import RectifiedView
from gazerange.models.depth_anything import INDOOR_FOCAL_LENGTH, OUTDOOR_FOCAL_LENGTH
from gazerange.models.weights import ModelUnavailable
from gazerange.scenes.scene import Scene

BINS = {"reach": {"under_m": 1.0}, "table": {"under_m": 1.5}, "room": {"under_m": 2.5}, "beyond": {}}
SIDES_PX = (252, 364, 518)  # the default, and the size that the models were trained at


def main(work: Path, quick: bool) -> None:
    print_table(["Exact depth, Neon's lens", "Points", "Median error", "Largest error"], _geometry(quick))
    print_table(
        ["Random weights", "Recording (s)", "Passes", "Labelling (s)", "CPU (s)", "Share of playing time"],
        [_speed(work, quick)],
    )
    if SAMPLES.is_dir():
        headers = ["`kitchen`", "Frames with metres", "Median relative error", "Within 25%", "Error (D)"]
        print_table(headers, _kitchen(quick))


def _geometry(quick: bool) -> Iterator[list[object]]:
    picture = direction_picture(NEON, NEON_SIZE_PX)
    across, down = (np.linspace(10, side - 10, 3 if quick else 11) for side in NEON_SIZE_PX)
    points_px = np.stack(np.meshgrid(across, down), axis=-1).reshape(-1, 2)
    for name, focal_length in (("Indoor view", INDOOR_FOCAL_LENGTH), ("Outdoor view", OUTDOOR_FOCAL_LENGTH)):
        found_m = []
        for point_px in points_px:
            view = RectifiedView.towards(point_px, NEON, NEON_SIZE_PX, focal_length, SIDES_PX[0])
            [depth_m] = ExactDepth(focal_length).estimate([view.of(picture)])
            found_m.append(np.median(view.distances_near(point_px, depth_m, GAZE_RADIUS_DEG)))
        errors = abs(found_m / true_distances_m(NEON, points_px) - 1)
        yield [name, len(errors), f"{np.median(errors):.2%}", f"{errors.max():.2%}"]


def _speed(work: Path, quick: bool) -> list[object]:
    folder = work / "random-depth-model"
    if not (folder / "preprocessor_config.json").exists():
        save_random_depth_model(folder)
    recording = long_recording(work, quick, 3 if quick else 20)
    scene = Scene(rule="depth", labels=BINS, depth_model=str(folder))
    with tempfile.TemporaryDirectory(dir=work) as out:
        run = gazerange.label(recording, scene, out)
        entry, played_s = run.entry(recording.name), run.frame_labels(recording.name)["time_s"].max()
    seconds = [f"{value:.1f}" for value in (entry.labelling_s, entry.cpu_s)]
    passes, share = entry.model_calls["depth"], f"{entry.labelling_s / played_s:.2f}"
    return [f"1600x1200, {run.manifest.precision}", f"{played_s:.0f}", passes, *seconds, share]


def _kitchen(quick: bool) -> Iterator[list[object]]:
    recordings = [SAMPLES / "kitchen" / name for name in (["second"] if quick else ["first", "second"])]
    truth = {path.name: path / "truth.csv" for path in recordings}
    for side_px in SIDES_PX[: 1 if quick else None]:
        name = f"Indoor model, {side_px} px"
        with tempfile.TemporaryDirectory() as out:
            try:
                run = gazerange.label(
                    recordings, Scene(rule="depth", labels=BINS, depth_side_px=side_px), out
                )
            except ModelUnavailable:
                yield [name, "not run: the weights could not be loaded", "", "", ""]
                return
            score = gazerange.validate(run, truth).summary.distance
        shares = [score.estimated.value, score.median_relative_error, score.within_25_percent.value]
        yield [name, *map(percent, shares), f"{score.median_error_dioptres:.2f}"]
