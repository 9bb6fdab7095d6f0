import gzip
import json
import shutil

import cv2
import msgpack
import numpy as np
import pytest

import gazerange
from gazerange.errors import InputError
from gazerange.recordings.discovery import find_recordings, open_recording
from gazerange.times import nearest_sample

TIMES_S = np.arange(40) / 30
X_PX, Y_PX = 80 + np.arange(40.0), 60.0
MATRIX = [[200.0, 0, 160], [0, 200, 120], [0, 0, 1]]


def gaze_by_frame(recording):
    rows = nearest_sample(recording.frame_times_ns, recording.gaze["timestamp_ns"])
    return recording.gaze[["x_px", "y_px"]].to_numpy()[rows]


def csv_text(header, *columns, separator=","):
    rows = zip(*np.broadcast_arrays(*columns), strict=True)
    return (
        "\n".join([header.replace(",", separator), *(separator.join(map(str, row)) for row in rows)]) + "\n"
    )


def write_tobii(folder):
    lines = [
        {"type": "gaze", "timestamp": t, "data": {"gaze2d": [x / 320, 0.25]}}
        for t, x in zip(TIMES_S, X_PX, strict=True)
    ]
    lines.append({"type": "gaze", "timestamp": 2, "data": {}})
    (folder / "gazedata.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, lines)).encode()))
    event = {"type": "event", "timestamp": 0.5, "data": {"tag": "task.start", "object": {"a": 1}}}
    (folder / "eventdata.gz").write_bytes(gzip.compress(json.dumps(event).encode()))
    lens = {
        "focal-length": [200, 200],
        "principal-point": [160, 120],
        "radial-distortion": [0, 0, 0],
        "tangential-distortion": [0, 0],
    }
    (folder / "recording.g3").write_text(json.dumps({"scenecamera": {"camera-calibration": lens}}))
    return "scenevideo.mp4"


def write_core(folder):
    (folder / "info.player.json").write_text("{}")
    np.save(folder / "world_timestamps.npy", TIMES_S - 1)
    records = [
        {"timestamp": t - 1, "confidence": 0.9, "norm_pos": [x / 320, 0.75]}
        for t, x in zip(TIMES_S, X_PX, strict=True)
    ]
    records.append({"timestamp": 1, "confidence": 0.2, "norm_pos": [0.5, 0.5]})
    for name, stream in {"gaze": records, "annotation": [{"timestamp": -0.5, "label": "task.start"}]}.items():
        (folder / f"{name}.pldata").write_bytes(
            b"".join(msgpack.packb([name, msgpack.packb(each)]) for each in stream)
        )
    lens = {"camera_matrix": MATRIX, "dist_coefs": [[0], [0], [0], [0]], "cam_type": "fisheye"}
    (folder / "world.intrinsics").write_bytes(msgpack.packb({"version": 1, "(320, 240)": lens}))
    return "world.mp4"


def write_glasses_tools(folder):
    header = "timestamp,gaze_pos_vid_x,gaze_pos_vid_y"
    (folder / "gazeData.tsv").write_text(
        csv_text(header, TIMES_S * 1e3, X_PX, Y_PX, separator="\t") + "2000\tnan\tnan\n"
    )
    (folder / "frameTimestamps.tsv").write_text(
        csv_text("frame_idx,timestamp", range(40), TIMES_S * 1e3, separator="\t")
    )
    storage = cv2.FileStorage(str(folder / "calibration.xml"), cv2.FILE_STORAGE_WRITE)
    storage.write("cameraMatrix", np.array(MATRIX))
    storage.write("distCoeff", np.zeros(5))
    storage.release()
    return "worldCamera.mp4"


WRITERS = {"tobii-g3": write_tobii, "pupil-core": write_core, "glassestools": write_glasses_tools}


@pytest.fixture
def make(original, tmp_path):
    def make(format_name):
        shutil.copy(original / "scene.mp4", tmp_path / WRITERS[format_name](tmp_path))
        return tmp_path

    return make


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
