import pytest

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
        (tmp_path / name).write_text("a,b\n1,2\n")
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
