import shutil

import cv2
import numpy as np
import pytest

import gazerange
from gazerange.errors import InputError
from gazerange.recordings.discovery import find_recordings, open_recording
from recordings.layouts import MATRIX, TIMES_S, WRITERS, X_PX, Y_PX, csv_text, edit, gaze_by_frame


@pytest.mark.parametrize("format_name", WRITERS)
def test_gaze_lands_on_the_right_pixel_of_the_right_frame(make, format_name):
    [folder] = find_recordings(make(format_name)).values()
    recording = open_recording(folder)
    assert recording.format == format_name
    assert gaze_by_frame(recording) == pytest.approx(np.column_stack(np.broadcast_arrays(X_PX, Y_PX)))
    assert np.flatnonzero(recording.gaze["x_px"].isna()).tolist() == [40]
    expected_deg = np.degrees(
        0.5 if format_name == "pupil-core" else np.arctan(0.5)
    )  # a fisheye, or a pinhole
    assert recording.camera.angle_deg([160, 120], [260, 120]) == pytest.approx(expected_deg)
    if format_name != "glassestools":
        assert (recording.events["timestamp_ns"] - recording.frame_times_ns[0]).tolist() == [500_000_000]


def test_a_core_recording_takes_gaze_from_its_latest_export(make):
    folder = make("pupil-core")
    for name, x in {"000": 0.1, "001": 0.5}.items():
        (export := folder / "exports" / name).mkdir(parents=True)
        header = "gaze_timestamp,confidence,norm_pos_x,norm_pos_y"
        (export / "gaze_positions.csv").write_text(csv_text(header, TIMES_S - 1, 1, x, 1))
    assert list(find_recordings(folder).values()) == [folder]
    assert gaze_by_frame(open_recording(folder)).tolist() == [[160, 0]] * 40


@pytest.mark.parametrize(
    ("format_name", "name"),
    [
        ("tobii-g3", "gazedata.gz"),
        ("pupil-core", "world_timestamps.npy"),
        ("pupil-core", "world.intrinsics"),
        ("glassestools", "calibration.xml"),
    ],
)
@pytest.mark.parametrize("share", [0, 0.5])
def test_a_cut_file_is_named(make, format_name, name, share):
    path = make(format_name) / name
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    with pytest.raises(InputError, match=name):
        open_recording(path.parent)


@pytest.mark.parametrize(
    ("header", "times"),
    [
        ("time_s,x,y", TIMES_S),
        ("Timestamp [ms],Gaze X [px],Gaze Y [px]", TIMES_S * 1e3),
        ("time,gaze_x,gaze_y", TIMES_S),
        ("timestamp,x,y", (TIMES_S * 1e9).astype(int)),
        ("frame,x,y", range(40)),
    ],
)
def test_any_video_with_a_plain_gaze_table(original, tmp_path, header, times):
    shutil.copy(original / "scene.mp4", tmp_path / "Walk.MOV")
    (tmp_path / "looks.csv").write_text(csv_text(header, times, X_PX, Y_PX))
    recording = open_recording(tmp_path)
    assert (recording.format, gaze_by_frame(recording)[:, 0].tolist()) == ("plain", X_PX.tolist())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (csv_text("time_s,x,y", TIMES_S, 0.4, 0.5), "x and y are fractions"),
        (csv_text("n,x,y", TIMES_S, 40, 50), "no column of times"),
        (csv_text("time,x,y", range(40), 40, 50), "unit of time is unclear"),
        (csv_text("time,x,y", TIMES_S * 10, 40, 50), "unit of time is unclear"),
        (csv_text("frame,x,y", range(1, 41), 40, 50), "names frame 40, but there are 40 frames"),
    ],
    ids=lambda value: "",
)
def test_an_ambiguous_plain_table_is_refused(original, tmp_path, content, message):
    shutil.copy(original / "scene.mp4", tmp_path)
    (tmp_path / "gaze.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        open_recording(tmp_path)


def test_real_pupil_player_gaze_lies_on_the_pink_dot_burnt_into_each_frame(samples):
    recording = open_recording(samples / "pupil-player-export")
    images = [image for _, image in recording.video.frames(range(58))]

    def frames_on_dot(points):
        colours = [
            image[y - 1 : y + 2, x - 1 : x + 2].mean(axis=(0, 1))
            for image, (x, y) in zip(images, points, strict=True)
        ]
        return sum(red > green + 50 for red, green, _ in colours)

    points = gaze_by_frame(recording).astype(int)
    assert frames_on_dot(points) >= 55
    assert all(frames_on_dot(np.roll(points, lag, axis=0)) < 20 for lag in (-1, 1))


@pytest.mark.parametrize("name", ["table-card", "walk-round"])
def test_real_tobii_gaze_moves_in_step_with_the_scene(samples, name):
    """The two videos start 197 and 43 ms after zero. Gaze follows the scene equally closely in both."""
    recording = open_recording(samples / "tobii-g3" / name)
    frames = recording.video.decoded(range(len(recording.frame_times_ns)))
    greys = [frame.to_ndarray(format="gray", width=960, height=540) for _, frame in frames]
    points = np.nan_to_num(gaze_by_frame(recording) / 2).astype(np.float32)[:, None]
    shifts = [
        cv2.calcOpticalFlowPyrLK(before, after, point, None, winSize=(41, 41))[0] - point
        for before, after, point in zip(greys, greys[1:], points, strict=False)
    ]
    steps = np.diff(points, axis=0)
    misfit = {
        lag: np.median(np.linalg.norm(np.roll(steps, -lag, 0) - shifts, axis=2)) for lag in range(-8, 9)
    }
    assert 0 <= min(misfit, key=misfit.get) <= 3  # frames


@pytest.mark.parametrize("format_name", WRITERS)
def test_each_format_can_be_labelled(make, tmp_path_factory, format_name):
    out = tmp_path_factory.mktemp("labelled")
    (scene := out / "scene.toml").write_text('rule = "fixed"\ndistance = "far"\n')
    run = gazerange.label(make(format_name), scene, out / "run")
    [name] = run.recordings
    frames = run.frame_labels(name)
    assert frames["gaze_x"].tolist() == X_PX.tolist()
    assert frames["auto"][16:].tolist() == ["far"] * 24  # after task.start
    assert len(run.fixation_labels(name)) == 1


def test_glasses_tools_gaze_is_timed_by_its_synchronised_column(make):
    folder = make("glassestools")
    edit(folder / "gazeData.tsv", lambda t: t.assign(timestamp_VOR=t["timestamp"].astype(float) - 100), "\t")
    assert gaze_by_frame(open_recording(folder))[:37, 0].tolist() == X_PX[3:].tolist()


def test_glasses_tools_keeps_a_fisheye_lens(make):
    path = make("glassestools") / "calibration.xml"
    storage = cv2.FileStorage(str(path), cv2.FILE_STORAGE_WRITE)
    storage.write("cameraMatrix", np.array(MATRIX))
    storage.write("distCoeff", np.zeros(4))
    storage.write("cam_type", "fisheye")
    storage.release()
    camera = open_recording(path.parent).camera
    assert camera.angle_deg([160, 120], [260, 120]) == pytest.approx(np.degrees(0.5))


def test_glasses_tools_video_may_be_a_wmv_beside_other_files(make):
    folder = make("glassestools")
    (folder / "worldCamera.mp4").rename(folder / "worldCamera.wmv")
    for name in ("worldCamera.txt", "gazeOverlay.mp4"):
        (folder / name).write_text("")
    assert open_recording(folder).video.paths == (folder / "worldCamera.wmv",)


@pytest.mark.parametrize(
    ("zeros", "lost"), [([5, 6, 20], [5, 6, 20]), (list(range(38)), list(range(38))), ([20], [])]
)
def test_plain_gaze_that_rests_on_the_origin_is_lost(original, tmp_path, zeros, lost):
    shutil.copy(original / "scene.mp4", tmp_path)
    kept = ~np.isin(np.arange(40), zeros)
    (tmp_path / "gaze.csv").write_text(csv_text("time_s,x,y", TIMES_S, X_PX * kept, Y_PX * kept))
    assert np.flatnonzero(open_recording(tmp_path).gaze["x_px"].isna()).tolist() == lost


def test_a_core_recording_before_version_1_8_is_named(make):
    folder = make("pupil-core")
    for path in [*folder.glob("*.pldata"), folder / "info.player.json", folder / "world.intrinsics"]:
        path.unlink()
    (folder / "pupil_data").write_bytes(b"\x80")
    with pytest.raises(InputError, match=r"pupil_data: .* before version 1.8 .* in Pupil Player"):
        open_recording(folder)


@pytest.mark.parametrize(
    ("format_name", "name", "message"),
    [
        ("pupil-core", "world.mp4.writing", "an unfinished video"),
        ("pupil-core", "world.mjpeg", "a raw MJPEG stream"),
        ("glassestools", "worldCamera.mjpeg", "a raw MJPEG stream"),
    ],
)
def test_an_unusable_video_is_named_unless_a_usable_one_stands_in(make, format_name, name, message):
    folder = make(format_name)
    (folder / name).write_bytes(b"\xff\xd8")
    [video_path] = open_recording(folder).video.paths
    video_path.unlink()
    with pytest.raises(InputError, match=f"{name}: {message}"):
        open_recording(folder)


def test_an_unfinished_later_part_is_named_and_an_unfinished_eye_video_is_not(make):
    folder = make("pupil-core")
    (folder / "eye0.mp4.writing").write_text("")
    open_recording(folder)
    (folder / "world_001.mp4.writing").write_text("")
    with pytest.raises(InputError, match=r"world_001\.mp4\.writing: an unfinished"):
        open_recording(folder)


def test_adjacent_blinks_in_plain_gaze_count_apart(tmp_path):
    (tmp_path / "gaze.csv").write_text("time_s,x,y,blink id\n0,9,9,\n0.1,9,9,1\n0.2,9,9,2\n0.3,9,9,0\n")
    assert open_recording(tmp_path).blink_count == 2
