import json
import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gazerange.errors import InputError
from gazerange.recordings.discovery import open_recording
from gazerange.recordings.neon_native import SCENE
from recordings.layouts import edit
from support import START_NS, frame_time, writable_copy


@pytest.mark.parametrize(
    ("yes", "no"), [("1", "0"), ("1.0", "0.0"), ("true", "False"), ("255", "0"), ("", "0")]
)
def test_every_spelling_of_worn(cloud, yes, no):
    edit(cloud / "gaze.csv", lambda gaze: gaze.replace({"worn": {"1": yes, "0": no}}))
    assert np.flatnonzero(~open_recording(cloud).gaze["worn"]).tolist() == [3]


@settings(max_examples=10)
@given(st.integers(0, 2**31))
def test_order_repeats_and_extra_columns_change_nothing(original, tmp_path_factory, seed):
    folder = writable_copy(original, tmp_path_factory.mktemp("shuffled") / "walk")

    def shuffled(table):
        table = pd.concat([table, table.sample(frac=0.5, random_state=seed)]).assign(note="x")
        return table.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)

    for name in ("gaze", "fixations", "events", "world_timestamps"):
        edit(folder / f"{name}.csv", shuffled)
    clean, messy = open_recording(original), open_recording(folder)
    assert messy.frame_times_ns.tolist() == frame_time(np.arange(40)).tolist()
    for name in ("gaze", "fixations", "events"):
        pd.testing.assert_frame_equal(getattr(messy, name), getattr(clean, name))


def test_an_old_export_needs_only_gaze_and_timestamps(cloud):
    edit(cloud / "gaze.csv", lambda gaze: gaze.drop(columns=["worn", "blink id"]))
    for name in ("info.json", "events.csv", "fixations.csv"):
        (cloud / name).unlink()
    (cloud / "blinks.csv").write_text(
        f"start timestamp [ns],end timestamp [ns]\n{frame_time(5)},{frame_time(6)}\n"
    )
    recording = open_recording(cloud)
    assert (recording.wearer, recording.fixations, len(recording.events)) == (None, None, 0)
    assert recording.gaze["worn"].all()
    assert np.flatnonzero(recording.gaze["blink"]).tolist() == [5, 6]


def test_neon_player_is_read_with_its_clean_video(cloud):
    times = "\n".join(repr(float(frame_time(i))) for i in range(40))
    (cloud / "scene_timestamps.csv").write_text(f"timestamp\n{times}\n")
    shutil.copy(cloud / "scene.mp4", cloud / "world.mp4")
    matrix = [[200, 0, 160], [0, 200, 120], [0, 0, 1]]
    lens = json.dumps({"scene_camera_matrix": matrix, "scene_distortion_coefficients": [0] * 8})
    (cloud / "calibration.json").write_text(lens)
    recording = open_recording(cloud)
    assert (recording.format, recording.video.paths) == ("neon-player", (cloud / "scene.mp4",))
    assert abs(recording.frame_times_ns - frame_time(np.arange(40))).max() < 512
    assert recording.camera.matrix[0, 2] == 160


def later(table):
    return table.assign(**{"timestamp [ns]": table["timestamp [ns]"].astype("int64") + 3600 * 10**9})


def with_ids(folder):
    edit(folder / "gaze.csv", lambda table: table.assign(**{"recording id": "aa"}))
    edit(folder / "world_timestamps.csv", lambda table: table.assign(**{"recording id": "bb"}))


FAULTS = {
    "2 videos in one folder .copy.mp4, scene.mp4": lambda at: shutil.copy(at / "scene.mp4", at / "copy.mp4"),
    "gaze.csv: the file is empty": lambda at: (at / "gaze.csv").write_text(""),
    "gaze.csv: has no gaze samples": lambda at: edit(at / "gaze.csv", lambda table: table[:0]),
    "world_timestamps.csv: has no frame times": lambda at: edit(at / "world_timestamps.csv", lambda t: t[:0]),
    "world_timestamps.csv: has 39 timestamps, but scene.mp4 has 40 frames": lambda at: edit(
        at / "world_timestamps.csv", lambda table: table[1:]
    ),
    "do not overlap in time. They come from different recordings": lambda at: edit(at / "gaze.csv", later),
    "different recordings. Its recording id is aa": with_ids,
    "gaze.csv, line 2: .*rounded by a spreadsheet": lambda at: edit(
        at / "gaze.csv", lambda table: table.assign(**{"timestamp [ns]": "1.72855E+18"})
    ),
    "fixation 1 is listed twice": lambda at: edit(
        at / "fixations.csv", lambda t: t.assign(**{"fixation id": 1})
    ),
    "info.json: empty, cut short": lambda at: (at / "info.json").write_text("{"),
    "scene_camera.json: has no usable camera matrix": lambda at: (at / "scene_camera.json").write_text("{}"),
    "scene.mp4: not a readable video": lambda at: (at / "scene.mp4").write_text(""),
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_named(cloud, message):
    FAULTS[message](cloud)
    with pytest.raises(InputError, match=message):
        open_recording(cloud)


def test_native_parts_join_in_numerical_order(parts):
    recording = open_recording(parts)
    numbers = [1] * 4 + [2] * 4 + [10] * 4
    assert recording.frame_times_ns.tolist() == recording.gaze["timestamp_ns"].tolist()
    assert recording.gaze["x_px"].tolist() == numbers
    assert [round(image.mean() / 20) for _, image in recording.video.frames(range(12))] == numbers
    assert np.flatnonzero(~recording.gaze["worn"]).tolist() == [1, 5, 9]


@pytest.mark.parametrize("name", [f"{SCENE} ps2.mp4", f"{SCENE} ps10.time", "gaze ps2.raw", "gaze ps1.time"])
def test_a_missing_file_of_one_part_is_named(parts, name):
    (parts / name).unlink()
    with pytest.raises(InputError, match=f"{name}: missing"):
        open_recording(parts)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("gaze ps2.raw", "has 3 samples, but gaze ps2.time has 4"),
        (f"{SCENE} ps2.time", "has 3 timestamps, but .* 4"),
    ],
)
def test_a_short_part_is_never_misaligned(parts, name, message):
    (parts / name).write_bytes((parts / name).read_bytes()[:24])
    with pytest.raises(InputError, match=f"{name}: {message}"):
        open_recording(parts)


def test_native_and_cloud_copies_of_one_recording_agree(samples):
    native, cloud = (open_recording(samples / "window" / name) for name in ("native", "cloud"))
    assert native.frame_times_ns.tolist() == cloud.frame_times_ns[46:].tolist()
    pd.testing.assert_frame_equal(native.gaze[: len(cloud.gaze)], cloud.gaze, atol=1e-3)
    pd.testing.assert_frame_equal(native.read_eye_states(), cloud.read_eye_states(), atol=1e-5)
    assert np.allclose(native.camera.matrix, cloud.camera.matrix)


def test_a_turn_about_the_imus_forward_axis_is_mostly_a_roll_of_the_camera(cloud):
    (cloud / "imu.csv").write_text(
        f"timestamp [ns],gyro x [deg/s],gyro y [deg/s],gyro z [deg/s]\n{START_NS},5,10,0\n"
    )
    tilt = np.radians(12)  # the camera looks down, so forward is above its axis
    assert open_recording(cloud).read_imu().iloc[0, 1:].tolist() == pytest.approx(
        [5, -10 * np.sin(tilt), 10 * np.cos(tilt)]
    )


def test_eye_states_and_head_motion_are_among_the_files_that_are_hashed(cloud, parts):
    native = ["eye_state ps1.raw", "eye_state ps1.time", "eye_state.dtype", "imu ps1.raw", "extimu ps1.time"]
    for folder, names in {cloud: ["imu.csv", "3d_eye_states.csv"], parts: native}.items():
        for name in names:
            (folder / name).write_text("")
        listed = [path.name for path in open_recording(folder).files]
        assert [listed.count(name) for name in names] == [1] * len(names)
