import pytest

import gazerange
from gazerange import InputError
from gazerange.outputs import check_output, json_with, refuse_inside_recording, table_with
from support import make_recording


def test_no_place_inside_a_recording_is_accepted(tmp_path):
    recording = make_recording(tmp_path / "study" / "walk", [(5, 5)] * 2)
    (tmp_path / "link").symlink_to(recording)
    for path in (recording, recording / "new" / "deeper", tmp_path / "link" / "out"):
        with pytest.raises(InputError, match="inside a recording"):
            refuse_inside_recording(path)
    refuse_inside_recording(recording / ".." / "out")


@pytest.mark.parametrize(
    "names",
    [
        ("world.mp4", "gaze.pldata"),
        ("scenevideo.mp4", "gazedata.gz"),
        ("gaze.csv", "world_timestamps.csv"),
        ("gaze ps1.raw", "gaze ps1.time"),
        ("gaze.csv", "clip.mov"),
        ("livedata.json.gz", "fullstream.mp4"),
        ("pupil_data", "world.mp4", "world_timestamps.npy"),
    ],
)
def test_every_trackers_recording_counts_even_a_broken_one(tmp_path, names):
    for name in names:
        (tmp_path / name).touch()
    with pytest.raises(InputError, match="inside a recording"):
        refuse_inside_recording(tmp_path / "out")


@pytest.mark.parametrize("names", [["gaze.csv"], ["world_timestamps.csv"], ["talk.mp4", "budget.csv"]])
def test_stray_files_do_not_make_a_recording(tmp_path, names):
    for name in names:
        (tmp_path / name).write_text("x,y\n1,2\n")
    refuse_inside_recording(tmp_path / "out")


def test_a_video_beside_gaze_under_any_name_is_a_recording(tmp_path):
    (tmp_path / "walk.mp4").touch()
    (tmp_path / "walk.csv").write_text("time_s,x,y\n0,1,2\n")
    with pytest.raises(InputError, match="inside a recording"):
        refuse_inside_recording(tmp_path / "out")


@pytest.mark.parametrize(
    ("is_own", "own", "foreign"),
    [(table_with("a,b"), b"a,b\n1,2\n", b"a,b,note\n"), (json_with("a"), b'{"a": 1}', b"\xff[1")],
)
def test_only_own_output_may_be_replaced(tmp_path, is_own, own, foreign):
    path = tmp_path / "file"
    check_output(path, is_own)
    path.write_bytes(own)
    check_output(path, is_own)
    with pytest.raises(InputError, match="is a file"):
        check_output(path / "below", is_own)
    path.write_bytes(foreign)
    for taken in (path, tmp_path):
        with pytest.raises(InputError, match="not replaced"):
            check_output(taken, is_own)


def test_scenes_and_validations_keep_to_the_same_rules(tmp_path, caplog):
    recording = make_recording(tmp_path / "walk", [(5, 5)] * 2, fixations=[(0, 1)])
    with pytest.raises(InputError, match="inside a recording"):
        gazerange.teach(tmp_path / "no recordings", recording / "scene.toml", browser=False)

    (tmp_path / "scene.toml").write_text('rule = "fixed"\ndistance = "near"')
    run = gazerange.label(recording, tmp_path / "scene.toml", tmp_path / "run")
    (tmp_path / "truth.csv").write_text("frame_index,label\n0,near\n")
    (saved := run.folder / "validation" / "validation.json").parent.mkdir()
    saved.write_text("{}")
    gazerange.validate(run, tmp_path / "truth.csv")
    assert saved.read_text() == "{}" and "not replaced" in caplog.text
