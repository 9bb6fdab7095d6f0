import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazerange.errors import InputError
from gazerange.recordings.discovery import find_recordings, open_recording
from gazerange.recordings.identity import identify, read_recording_table
from gazerange.recordings.names import TAKEN, comparable, unique_names

SURFACE_GAZE = "timestamp [ns],gaze detected on surface,gaze position on surface x [normalized]\n1,True,0.5\n"


def test_two_recordings_with_one_folder_name_are_told_apart(cloud, tmp_path):
    other = shutil.copytree(cloud, tmp_path / "pilot" / "Walk")
    assert find_recordings(tmp_path) == {"pilot_Walk": other, "study_walk": cloud}
    assert find_recordings([cloud, other]) == find_recordings([other, cloud])


def test_a_folder_given_twice_is_one_recording(cloud):
    assert find_recordings([cloud, str(cloud.parent), cloud / ".." / "walk"]) == {"walk": cloud}


def test_a_link_back_up_does_not_loop(cloud):
    (cloud / "up").symlink_to(cloud.parent)
    assert list(find_recordings(cloud.parent)) == ["walk"]


@given(
    st.sets(
        st.lists(st.sampled_from(["a", "A", "b", "a_b", "a-1", "store"]), min_size=1, max_size=3).map(tuple)
    )
)
def test_names_never_clash(parts):
    folders = {Path("/", *each) for each in parts}
    names = unique_names(folders)
    assert set(names.values()) == folders
    assert len({comparable(name) for name in names} - TAKEN) == len(folders)


def test_spaces_korean_and_macos_files_do_not_matter(cloud, tmp_path):
    folder = cloud.rename(tmp_path / "실내 과제 [1]")
    shutil.copytree(folder, tmp_path / "__MACOSX" / folder.name)
    for path in list(folder.iterdir()):
        path.with_name(f"._{path.name}").write_bytes(b"\0\5\26\7")
    (folder / "gaze.csv").rename(folder / "Gaze.CSV")
    assert find_recordings(tmp_path) == {folder.name: folder}
    assert open_recording(folder).video.frame(39).shape == (240, 320, 3)


@pytest.mark.parametrize("name", ["gaze.csv", "world_timestamps.csv"])
def test_a_half_unzipped_recording_is_found_and_names_what_it_lacks(cloud, name):
    (cloud / name).unlink()
    assert find_recordings(cloud.parent) == {"walk": cloud}
    with pytest.raises(InputError, match=f"{name}: missing.*unzip it again"):
        open_recording(cloud)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("export.zip", "PK", "export.zip: still zipped"),
        ("export.zip.crdownload", "PK", "download has not finished"),
        ("gaze.csv", SURFACE_GAZE, "gaze.csv: a Marker Mapper .* surface coordinates"),
        ("livedata.json.gz", "", "Tobii Pro Glasses 2 .* glassesTools"),
        ("walk.mp4.writing", "", "walk.mp4.writing: an unfinished video"),
        ("notes.txt", "", "no recording found"),
    ],
)
def test_what_is_not_a_recording_is_explained(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        find_recordings(tmp_path)


@pytest.mark.parametrize("name", ["export", "Exports/000", "2026-05-01_10-00-00_export", "Export 2/csv"])
def test_an_export_inside_a_recording_is_not_a_second_one(cloud, original, name):
    inside = shutil.copytree(original, cloud / name)
    assert find_recordings(cloud.parent) == {"walk": cloud}
    assert list(find_recordings(inside).values()) == [inside]


def test_under_another_name_an_export_is_told_from_a_recording_by_its_files(cloud, original, caplog):
    inside = shutil.copytree(original, cloud / "second")
    assert set(find_recordings(cloud)) == {"second", "walk"}
    (inside / "scene.mp4").unlink()
    assert list(find_recordings(cloud)) == ["walk"]
    assert "second: an export inside the recording" in caplog.text


def test_what_lies_beside_recordings_is_left_out_aloud(cloud, caplog):
    (cloud.parent / "markers").mkdir()
    (cloud.parent / "markers" / "gaze.csv").write_text(SURFACE_GAZE)
    for name in ("walk.zip", "run.zip"):
        (cloud.parent / name).write_text("PK")
    assert list(find_recordings(cloud.parent)) == ["walk"]
    assert "Marker Mapper" in caplog.text and "run.zip" in caplog.text and "walk.zip" not in caplog.text


def test_identity_comes_from_the_table_then_the_folder_then_the_wearer(cloud, tmp_path):
    recording = open_recording(cloud)
    named = replace(recording, path=Path("Variable-distance_indoor_p12_2024-10-10_09-41-45_1829668d"))
    assert identify(named) == ("P12", "2024-10-10", "Variable-distance_indoor")
    assert identify(recording) == ("wearer", "", "")
    assert identify(replace(recording, wearer=None)) == ("walk", "", "")
    (path := tmp_path / "people.csv").write_text(
        "Recording;Participant;gaze offset x;gaze offset y\nWalk;007;1,5;\n"
    )
    table = read_recording_table(path, ["walk"])
    assert identify(recording, table) == ("007", "", "")
    assert table["walk"].gaze_offset_px == (1.5, 0)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("recording,task\nwlak,a\n", "no recording 'wlak'. Did you mean 'walk'"),
        ("recording,task\nwalk,a\nwalk,b\n", "'walk' has two rows"),
        ("recording,gaze_offset_x\nwalk,1\n", "needs two columns"),
        ("recording,participant,Participant ID\nwalk,,P2\n", "both 'participant' and 'Participant ID'"),
        ("recording,participant,horizontal,vertical\nwalk,P2,3,4\n", "'horizontal' is unknown"),
        ("recording,subject\nwalk,1\n", "none of its columns"),
    ],
)
def test_a_faulty_recording_table_is_refused(tmp_path, content, message):
    (path := tmp_path / "people.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        read_recording_table(path, ["walk"])
