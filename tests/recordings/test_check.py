import json
import shutil

import numpy as np
import pandas as pd
import pytest

import gazerange
from gazerange.camera import Camera
from gazerange.quality import pictures
from gazerange.quality.checks import inspect
from gazerange.recordings.discovery import open_recording
from gazerange.recordings.video_writer import write_video
from support import START_NS, frame_time, gazerange_command, make_recording

CAMERA = Camera(np.array([[200.0, 0, 160], [0, 200, 120], [0, 0, 1]]), np.zeros(5))


def only(folder, **options):
    [result] = gazerange.check(folder, **options).recordings.values()
    return result


def test_every_sample_recording_is_recognised(samples, monkeypatch):
    monkeypatch.setattr(pictures, "SHORT_VIDEO_FRAMES", 0)
    found = gazerange.check(samples).recordings
    contents = {
        name: (each.format, each.frames, each.gaze_samples, each.fixations) for name, each in found.items()
    }
    assert (
        contents.items()
        >= {
            "camel_recording": ("neon-cloud", 90, 742, 18),
            "car-shadow_recording": ("neon-cloud", 40, 326, 8),
            "libby_recording": ("neon-cloud", 49, 401, 10),
            "parkour_recording": ("neon-cloud", 100, 826, 20),
            "invisible-cloud": ("invisible-cloud", 516, 3385, 17),
            "neon-cloud": ("neon-cloud", 1032, 6644, 100),
            "neon-native-three-parts": ("neon-native", 928, 4200, 61),
            "pupil-player-export": ("pupil-player", 58, 145, 10),
            "table-card": ("tobii-g3", 130, 270, 0),
            "walk-round": ("tobii-g3", 157, 295, 0),
            "cloud": ("neon-cloud", 190, 635, 7),
            "native": ("neon-native", 144, 2659, 0),
        }.items()
    )
    assert not any(each.errors for each in found.values())
    assert "Gaze runs on for 39 s after the video ends." in found["native"].warnings
    assert {
        name: each.filler_frames for name, each in found.items() if each.has_video and each.filler_frames
    } == {"cloud": 46}


def test_the_papers_figures_by_recording_and_participant(cloud):
    shutil.copytree(cloud, second := cloud.with_name("sit"))
    times_ms = [time for time in range(0, 1000, 5) if time not in (100, 200, 205, 210)]
    points = {0: "-3,-4", 5: "335,10", 10: ","}
    rows = [f"{START_NS + time * 10**6},{points.get(time, '10,10')}" for time in times_ms]
    (cloud / "gaze.csv").write_text("\n".join(["timestamp [ns],gaze x [px],gaze y [px]", *rows]))
    study = gazerange.check(cloud.parent)
    figures = study.recordings["walk"].quality.model_dump()
    expected = {
        "gap_share": 2 / 195,
        "mean_gap_ms": 15,
        "longest_gap_ms": 20,
        "data_loss": 5 / 200,
        "outside_share": 2 / 195,
        "mean_overflow_px": 10,
        "largest_overflow_px": 15,
    }
    assert {name: figures[name] for name in expected} == pytest.approx(expected)
    assert study.recordings["walk"].frames_without_gaze == 9
    assert study.recordings[second.name].quality.gaps == 0
    assert study.participants["wearer"].quality.gap_share == pytest.approx(2 / (195 + 39))


@pytest.fixture(scope="module")
def calibrated(tmp_path_factory):
    """A fixation 1 to 3 degrees right of centre, with one stray sample and the event's own far off."""
    degrees = [30, 1, 2, 3, 1, 2, 3, 20, 9, 30]
    points = [(160 + 200 * np.tan(np.radians(angle)), 120) for angle in degrees]
    folder = tmp_path_factory.mktemp("study") / "calibrated"
    return make_recording(folder, points, fixations=[(1, 8)], events={"dot": 8, "early": 0}, camera=CAMERA)


def test_angular_error_drops_outliers_and_the_events_own_sample(calibrated):
    error = only(calibrated, calibration_event="dot", target_px=(160, 120)).angular_error
    assert (error.mean_deg, error.samples, error.dropped_samples) == (pytest.approx(2, abs=1e-3), 6, 1)


def test_targets_and_offsets_can_come_from_tables(calibrated, tmp_path):
    (table := tmp_path / "t.csv").write_text(
        "recording,event,target_x,target_y,gaze_offset_x,gaze_offset_y\ncalibrated,dot,160,125,0,5\n"
    )
    assert only(calibrated, targets=table, recordings=table).angular_error.mean_deg == pytest.approx(
        2, abs=0.01
    )


@pytest.mark.parametrize(
    ("event", "cause"), [("dots", "Did you mean 'dot'"), ("early", "not within a fixation")]
)
def test_a_missing_angular_error_is_explained(calibrated, event, cause):
    result = only(calibrated, calibration_event=event, target_px=(160, 120))
    assert result.angular_error is None and cause in result.warnings[-1]


def test_a_resized_video_is_an_error(tmp_path):
    make_recording(tmp_path, [(10, 10)] * 3, size_px=(160, 120), camera=CAMERA)
    assert "the picture is 160x120, but the calibration is for about 320x240" in only(tmp_path).errors[0]


def test_another_recordings_fixations_are_an_error(cloud):
    (cloud / "fixations.csv").write_text("fixation id,start timestamp [ns],end timestamp [ns]\n1,5,6\n")
    assert "no fixation lies within the recording" in only(cloud).errors[0]


def test_a_missing_video_is_mentioned_only_where_it_is_needed(cloud):
    (cloud / "scene.mp4").unlink()
    assert "no scene video" in inspect(open_recording(cloud)).warnings[0]
    assert inspect(open_recording(cloud), needs_video=False).warnings == []


def test_task_events_that_label_would_refuse_are_mentioned(cloud):
    names = ["task.start", "Task.Start", "task.end", "task.end"]
    rows = [f"{frame_time(6 * index)},{name}" for index, name in enumerate(names)]
    (cloud / "events.csv").write_text("\n".join(["timestamp [ns],name", *rows]))
    assert "the 'task.start' event at 0.0 s has no 'task.end'" in only(cloud).warnings[0]


def test_blinks_with_no_sample_between_them_are_counted_apart(cloud):
    gaze = pd.read_csv(cloud / "gaze.csv")
    gaze.assign(**{"blink id": pd.Series({5: 1, 6: 1, 7: 2, 8: 2})}).to_csv(cloud / "gaze.csv", index=False)
    assert only(cloud).blinks == 2
    gaze.drop(columns="blink id").to_csv(cloud / "gaze.csv", index=False)
    rows = [f"{frame_time(first)},{frame_time(first + 1)}" for first in (5, 7, 9)]
    (cloud / "blinks.csv").write_text("\n".join(["start timestamp [ns],end timestamp [ns]", *rows]))
    assert only(cloud).blinks == 3


def test_adjacent_blinks_are_counted_apart_in_a_native_recording(parts):
    fields = [("event_type", "int32"), ("start_timestamp_ns", "int64"), ("end_timestamp_ns", "int64")]
    times_ns = np.fromfile(parts / "gaze ps1.time", "<i8")
    (parts / "blinks.dtype").write_text(repr(fields))
    np.array([(4, *times_ns[:2]), (4, *times_ns[2:])], fields).tofile(parts / "blinks ps1.raw")
    times_ns[::2].tofile(parts / "blinks ps1.time")
    assert only(parts).blinks == 2


def test_warnings(cloud):
    assert only(cloud).warnings == []
    write_video(cloud / "scene.mp4", [np.zeros((48, 64, 3), np.uint8)] * 40, frame_time(np.arange(40) * 2))
    (cloud / "events.csv").write_text(f"timestamp [ns],name\n{START_NS},task.start\n")
    (cloud / "fixations.csv").write_text("fixation id,start timestamp [ns],end timestamp [ns]\n")
    (cloud / "imu.csv").touch()
    warnings = " ".join(only(cloud).warnings)
    for expected in (
        "disagrees with its timestamps",
        "100% of the gaze lies outside",
        "0 task.end",
        "no rows",
        "imu.csv is empty",
    ):
        assert expected in warnings


@pytest.mark.parametrize("every_frame", [True, False])
def test_filler_is_counted_and_a_frozen_scene_is_not_filler(tmp_path, monkeypatch, every_frame):
    monkeypatch.setattr(pictures, "SHORT_VIDEO_FRAMES", 0)
    grey, scene = np.full((2, 240, 320, 3), 100, np.uint8)
    scene[:, 160:] = 20
    make_recording(tmp_path, [(10, 10)] * 135, images=[grey] * 45 + [scene] * 45 + [grey] * 45)
    result = only(tmp_path, every_frame=every_frame)
    assert result.every_frame_decoded == every_frame
    assert result.filler_frames == pytest.approx(90, abs=0 if every_frame else 5)


def test_the_command_reports_a_broken_recording_beside_a_good_one(cloud):
    (shutil.copytree(cloud, cloud.with_name("broken")) / "gaze.csv").unlink()
    result = gazerange_command("check", cloud.parent, "--json")
    found = json.loads(result.stdout)["recordings"]
    assert result.returncode == 1
    assert "gaze.csv: missing" in found["broken"]["errors"][0]
    assert [found["walk"][key] for key in ("format", "frames", "gaze_samples", "fixations", "errors")] == [
        "neon-cloud",
        40,
        40,
        2,
        [],
    ]
    result = gazerange_command("check", cloud)
    assert result.returncode == 0 and "40 frames" in result.stdout and "Data loss" in result.stdout
