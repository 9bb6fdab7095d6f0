import shutil

import numpy as np
import pandas as pd
import pytest

from gazerange.errors import InputError
from gazerange.recordings.discovery import open_recording
from gazerange.recordings.neon_native import SCENE
from gazerange.recordings.streams import gaze_table
from recordings.layouts import TIMES_S, X_PX, csv_text, edit, gaze_by_frame
from support import FRAME_NS, frame_time

FRAMES = np.arange(40)
RANDOM = np.random.default_rng(0)


@pytest.fixture(params=["neon-cloud", "pupil-core", "glassestools"])
def shifted(request, make):
    """Opens a recording after adding seconds to each frame's time."""
    folder = request.getfixturevalue("cloud") if request.param == "neon-cloud" else make(request.param)

    def shifted(shifts_s):
        if request.param == "neon-cloud":
            times_ns = frame_time(FRAMES) + (shifts_s * 1e9).astype(np.int64)
            edit(folder / "world_timestamps.csv", lambda table: table.assign(**{"timestamp [ns]": times_ns}))
        elif request.param == "pupil-core":
            np.save(folder / "world_timestamps.npy", TIMES_S - 1 + shifts_s)
        else:
            times_ms = (TIMES_S + shifts_s) * 1e3
            edit(folder / "frameTimestamps.tsv", lambda table: table.assign(timestamp=times_ms), "\t")
        return open_recording(folder)

    return shifted


@pytest.mark.parametrize("back_s", [5000, 2, 0.5, 0.15])
@pytest.mark.parametrize("frame", [1, 20, 39])
def test_a_clock_reset_is_refused(shifted, frame, back_s):
    with pytest.raises(InputError, match=f"time goes backwards at frame {frame},"):
        shifted(-back_s * (frame <= FRAMES))


@pytest.mark.parametrize("error_s", [-5000, -0.5, -0.05, 0.05, 0.3, 5000])
def test_one_bad_time_leaves_every_frame_its_own_gaze(shifted, error_s, caplog):
    clean = gaze_by_frame(shifted(np.zeros(40)))
    assert gaze_by_frame(shifted(error_s * (FRAMES == 25))).tolist() == clean.tolist()
    assert "time goes backwards at frame 25" in caplog.text


@pytest.mark.parametrize(
    "order", [FRAMES[::-1], np.roll(FRAMES, 15), np.r_[FRAMES, FRAMES], RANDOM.permutation(40)], ids=len
)
def test_reordered_frame_times_are_put_back(cloud, order, caplog):
    edit(cloud / "world_timestamps.csv", lambda table: table.iloc[order])
    assert open_recording(cloud).frame_times_ns.tolist() == frame_time(FRAMES).tolist()
    assert not caplog.text


def test_without_the_video_only_a_plain_reordering_is_put_back(cloud):
    (cloud / "scene.mp4").unlink()
    edit(cloud / "world_timestamps.csv", lambda table: table[::-1])
    assert open_recording(cloud).frame_times_ns.tolist() == frame_time(FRAMES).tolist()
    edit(cloud / "world_timestamps.csv", lambda table: table.iloc[np.roll(FRAMES[::-1], 15)])
    with pytest.raises(InputError, match="time goes backwards at frame 15"):
        open_recording(cloud)


def test_a_clock_reset_between_native_parts_is_refused(parts):
    shutil.copy(parts / f"{SCENE} ps1.time", parts / f"{SCENE} ps10.time")
    with pytest.raises(InputError, match=r"ps10\.time: time goes backwards from the end of .*ps2\.time"):
        open_recording(parts)


def test_a_clock_reset_between_core_parts_is_refused(make):
    folder = make("pupil-core")
    shutil.copy(folder / "world.mp4", folder / "world_001.mp4")
    np.save(folder / "world_001_timestamps.npy", TIMES_S - 30)
    with pytest.raises(InputError, match=r"world_001_timestamps\.npy: time goes backwards"):
        open_recording(folder)


def test_a_spare_core_timestamp_is_dropped_but_a_cut_video_is_refused(make):
    folder = make("pupil-core")
    np.save(folder / "world_timestamps.npy", np.arange(41) / 30 - 1)
    assert gaze_by_frame(open_recording(folder))[:, 0] == pytest.approx(X_PX)
    np.save(folder / "world_timestamps.npy", np.arange(50) / 30 - 1)
    with pytest.raises(InputError, match=r"has 50 timestamps, but world\.mp4 has 40 frames"):
        open_recording(folder)


@pytest.mark.parametrize("back_s", [20 / 30, 0.51, 5000])
def test_a_reset_of_the_gaze_clock_alone_is_refused(original, tmp_path, back_s):
    shutil.copy(original / "scene.mp4", tmp_path)
    (tmp_path / "gaze.csv").write_text(csv_text("time_s,x,y", TIMES_S - back_s * (FRAMES >= 20), X_PX, 60))
    with pytest.raises(InputError, match=r"gaze\.csv: time goes backwards"):
        open_recording(tmp_path)


SAMPLES = np.arange(3000)
GAZE_ORDERS = {
    "reversed": SAMPLES[::-1],
    "shuffled": RANDOM.permutation(SAMPLES),
    "halves swapped": np.roll(SAMPLES, 1500),
    "pasted twice": np.r_[SAMPLES, SAMPLES[1000:2000]],
    "blinks last": np.argsort(SAMPLES % 200 < 20, kind="stable"),
    "one in ten last": np.argsort(SAMPLES % 10 == 0, kind="stable"),
    "two eyes interleaved": np.argsort(SAMPLES + RANDOM.uniform(0, 4, 3000)),
}


@pytest.mark.parametrize("name", GAZE_ORDERS)
@pytest.mark.parametrize("interval_ns", [FRAME_NS, 5_000_000])
def test_reordered_gaze_is_put_back(tmp_path, name, interval_ns):
    def read(order):
        return gaze_table(tmp_path, order * interval_ns, order % 300, order // 300)

    pd.testing.assert_frame_equal(read(GAZE_ORDERS[name]), read(SAMPLES))
