"""`--depth`: metres from a table."""

import shutil

import numpy as np
import pandas as pd
import pytest

import gazerange
from gazerange.errors import InputError
from gazerange.scenes.scene import Scene
from gazerange.sources.depth.table import read_depth
from support import FRAME_NS, frame_time, make_recording

BINS = {"reading": {"under_m": 0.4}, "reach": {"under_m": 1}, "room": {"under_m": 5}}
SCENE = Scene(rule="depth", labels=BINS)
TIMES_NS = frame_time(np.arange(4))
PLUGIN_HEADER = "frame_index,timestamp,gaze_x_px,gaze_y_px,depth_meters,depth_diopters,relative_inverse_depth"


def table(path, header, *rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join([header, *rows]) + "\n")
    return path


def by_frame(path, *metres):
    return table(path, "frame_index,distance_m", *(f"{index},{one}" for index, one in enumerate(metres)))


@pytest.mark.parametrize(
    "lines",
    [
        ["frame_index,distance_m", "3,2", "0,0.5", "1,0", "0,0.5"],
        ["Depth camera 2", "", "Frame;Distance (m)", "0;0,5", "1;", "2;NA", "3;2,0"],
        # The plugin numbers the frames of the native recording, and a Cloud export has others.
        [
            PLUGIN_HEADER,
            f"7,{TIMES_NS[0]},1,2,0.5,2,9",
            f"8,{TIMES_NS[1]},,,,,",
            f"10,{TIMES_NS[3]},1,2,2,0.5,9",
        ],
        [
            "timestamp,distance_m",
            *(f"{TIMES_NS[0] + n * FRAME_NS // 5},0.5" for n in (-2, -1, 1)),
            f"{TIMES_NS[3] + 999},2",
        ],
    ],
    ids=["by frame", "spreadsheet", "plugin", "another rate"],
)
def test_tables_as_they_come(tmp_path, lines):
    metres = read_depth(table(tmp_path / "depth.csv", *lines), TIMES_NS)
    np.testing.assert_array_equal(metres, [0.5, np.nan, np.nan, 2])


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["time,distance_m", "0,1"], "no column 'timestamp' or 'frame_index'"),
        (["frame_index,depth", "0,1"], "distance_m"),
        (["frame_index,distance_m", "4,1"], "frame 4, but the video has 4"),
        (["frame_index,distance_m", "0,1", "0,2"], "two rows with different distances"),
        (["frame_index,distance_m", "0,-1"], "not a distance"),
        (["frame_index,distance_m", "0,350", "1,1200"], "not millimetres"),
        (["frame_index,distance_m", ",1"], "no frame_index"),
        (["timestamp,distance_m", "5,1"], "none of its distances falls within the recording"),
        ([PLUGIN_HEADER, f"0,{TIMES_NS[0]},1,2,,,9"], "only the metric model"),
    ],
)
def test_faulty_tables(tmp_path, lines, message):
    with pytest.raises(InputError, match=message):
        read_depth(table(tmp_path / "depth.csv", *lines), TIMES_NS)


def test_each_frame_lands_in_its_bin_and_confidence_falls_at_edges(tmp_path):
    recording = make_recording(tmp_path / "r", [(9, 9)] * 8, fixations=[(0, 2)], blinks=[7])
    depth = by_frame(tmp_path / "depth.csv", 0.2, 0.2, 2, 0.2, 0.4, 9, "", 1)
    run = gazerange.label(recording, SCENE, tmp_path / "run", depth=depth)
    frames = run.frame_labels("r")
    assert (frames["auto"] + frames["reason"]).tolist() == [
        *("reading", "reading", "room", "reading", "reach", "outside_bins", "no_depth", "blink")
    ]
    assert frames["distance_source"].tolist() == ["depth_file"] * 6 + [""] * 2
    assert frames["confidence"][:5].tolist() == pytest.approx([2 / 3, 2 / 3, 1 / 3, 1, 0.5], abs=0.01)
    assert run.fixation_labels("r", "auto", "distance_m").to_numpy().tolist() == [["reading", 0.2]]
    assert not run.manifest.models
    assert "reach (0.4 m to under 1 m)" in gazerange.report(run).path.read_text()


def test_with_another_rule_it_gives_only_the_metres(tmp_path):
    recording = make_recording(tmp_path / "r", [(9, 9)] * 2)
    scene, depth = Scene(rule="fixed", labels=BINS, distance=0.35), by_frame(tmp_path / "depth.csv", 0.45, "")
    frames = gazerange.label(recording, scene, tmp_path / "run", depth=depth).frame_labels("r")
    assert frames[["auto", "distance_m", "distance_source"]].to_numpy().tolist() == [
        ["reading", 0.45, "depth_file"],
        ["reading", 0.35, "scene"],
    ]


def test_a_study_with_a_folder_of_tables_moves_and_reruns(tmp_path):
    study = tmp_path / "study"
    recordings = [make_recording(study / name, [(9, 9)] * count) for name, count in (("a", 2), ("b", 3))]
    one_table = by_frame(study / "depth" / "a.csv", 0.2, 2)
    with pytest.raises(InputError, match="Give a folder"):
        gazerange.label(recordings, SCENE, tmp_path / "run", depth=one_table)
    run = gazerange.label(recordings, SCENE, tmp_path / "run", depth=study / "depth")
    assert "b.csv: no such file" in run.manifest.recordings["b"].error
    by_frame(study / "depth" / "b.csv", 0.7)
    run = gazerange.label(recordings[1], SCENE, run.folder, depth=study / "depth")
    assert set(run.manifest.depth_sha256) == {"a", "b"}

    moved = shutil.move(study, tmp_path / "moved")
    assert not gazerange.locate(run.folder, moved).missing
    assert gazerange.rerun(run.folder, tmp_path / "again").identical
    by_frame(moved / "depth" / "a.csv", 0.2, 0.2)
    changed = gazerange.rerun(run.folder, tmp_path / "changed").recordings["a"]
    assert (changed.changed_labels, changed.changed_inputs) == (1, [str(moved / "depth")])


def test_kitchens_truth_lands_in_a_labs_bins_on_every_frame(tmp_path, samples):
    recording = samples / "kitchen" / "second"
    labels = {"a": {"under_m": 1}, "b": {"under_m": 1.5}, "c": {"under_m": 2.5}, "d": {}}
    run = gazerange.label(
        recording, Scene(rule="depth", labels=labels), tmp_path, depth=recording / "truth.csv"
    )
    frames, truth = run.frame_labels("second"), pd.read_csv(recording / "truth.csv", index_col="frame_index")
    expected = pd.cut(truth["distance_m"], [0, 1, 1.5, 2.5, np.inf], right=False, labels=list(labels))
    assert expected.nunique() == 4
    assert frames["auto"].tolist() == expected.astype(object).reindex(frames.index).fillna("").tolist()
