"""A run moves with its study or without it, and format 1 still opens."""

import json
import shutil
from pathlib import Path

import pytest

import gazerange
from gazerange.errors import InputError
from gazerange.files import sha256_of
from gazerange.scenes.loading import load_scene
from support import gazerange_command, make_recording

CUP = '[objects.cup]\ndistance = "near"\nphrases = ["cup"]\n'
TAUGHT = CUP + 'examples = [{recording = "lab/study/a", frame = 0, box = [0, 0, 100, 100]}]\n'


def write_detections(path):
    cup = {"phrase": "cup", "score": 0.8, "box": [0, 0, 100, 100]}
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join(json.dumps({"frame_index": i, "detections": [cup]}) for i in range(4)))


def test_a_run_works_wherever_it_and_its_study_go_together(study, label, tmp_path):
    for name in "abc":
        write_detections(tmp_path / "lab" / "found" / f"{name}.jsonl")
    first = label(study, TAUGHT, detections=tmp_path / "lab" / "found")
    assert str(tmp_path) not in (first.folder / "run.json").read_text()
    lab = (tmp_path / "lab").rename(tmp_path / "archive")
    assert gazerange.render(lab / "run", stills=1).recordings["a"].frames == 1
    assert gazerange.rerun(lab / "run", tmp_path / "again").identical
    scene = lab / "run" / "run_scene.toml"
    assert load_scene(scene).examples[0][1].recording == lab / "study" / "a"
    added = make_recording(lab / "study" / "c", [(50, 50)] * 4, wearer="other")
    assert list(gazerange.label(added, scene, lab / "run", detections=lab / "found").recordings) == [*"abc"]


def test_a_copy_of_run_and_study_uses_its_own_recordings(study, label, tmp_path):
    label(study)
    copy = shutil.copytree(tmp_path / "lab", tmp_path / "copy")
    assert gazerange.Run.open(copy / "run").entry("a").path == copy / "study" / "a"


def test_a_run_that_moves_alone_still_finds_its_study(study, label, tmp_path):
    moved = label(study).folder.rename(tmp_path / "run")
    assert gazerange.Run.open(moved).open_recording("a").path == study / "a"


def test_recordings_that_are_elsewhere_are_located_by_hash(study, label, tmp_path):
    run = label(study).folder
    disk = study.rename(tmp_path / "disk")
    for use in (lambda: gazerange.render(run, "a"), lambda: gazerange.rerun(run, tmp_path / "again")):
        with pytest.raises(InputError, match="gazerange locate"):
            use()
    impostor = make_recording(tmp_path / "other" / "a", [(50, 50)] * 4, size_px=(400, 300))
    with pytest.raises(InputError, match="hashes differ"):
        gazerange.locate(run, impostor)
    (disk / "a").rename(disk / "renamed")
    (disk / "b").rename(disk / "second")
    assert gazerange.locate(run, [impostor, disk / "renamed"]).missing == ["b"]
    done = gazerange_command("locate", run, disk, "--json")
    assert json.loads(done.stdout)["found"] == {"a": str(disk / "renamed"), "b": str(disk / "second")}
    assert gazerange.rerun(run, tmp_path / "again").identical


@pytest.fixture
def format_1(tmp_path):
    """A run as e758869 wrote it. The video's hash is brought up to date, since encoders differ."""
    gaze_px = [(50, 50), (50, 50), (250, 200), (250, 200)]
    recording = make_recording(tmp_path / "study" / "desk", gaze_px, fixations=[(0, 1), (2, 3)])
    write_detections(tmp_path / "d.jsonl")
    run = shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "run")
    manifest = json.loads((run / "run.json").read_text().replace("/study-root", tmp_path.as_posix()))
    hashes = manifest["recordings"]["desk"]["sha256"]
    hashes.update({name: sha256_of(recording / name) for name in hashes})
    (run / "run.json").write_text(json.dumps(manifest))
    return run


def test_format_1_opens_whole_and_is_relabelled_without_loss(format_1, label, tmp_path):
    run = gazerange.Run.open(format_1)
    assert run.frame_labels("desk")["final"].tolist() == ["near", "near", "far", "far"]
    assert gazerange.validate(run).recordings["desk"].majority.including_none.correct == 2
    assert run.open_recording("desk").gaze["x_px"][0] == 80
    assert gazerange.render(run, stills=1).recordings["desk"].frames == 1
    assert gazerange.rerun(run, tmp_path / "again").identical
    run = label(tmp_path / "study", CUP, out=format_1, detections=tmp_path / "d.jsonl")
    assert json.loads((format_1 / "run.json").read_text())["format_version"] == 2
    assert (run.entry("desk").participant, run.entry("desk").gaze_offset_px) == ("P3", (30, 0))
    assert run.frame_labels("desk")["final"].tolist() == ["near", "near", "far", "far"]


def test_an_unfinished_run_of_format_1_is_not_called_identical(format_1, tmp_path):
    manifest = json.loads((format_1 / "run.json").read_text())
    manifest["recordings"]["late"] = {
        "path": "late",
        "error": "Not labelled yet. Run the same command again.",
    }
    (format_1 / "run.json").write_text(json.dumps(manifest))
    with pytest.raises(InputError, match="unfinished"):
        gazerange.rerun(format_1, tmp_path / "again")


def test_a_moved_run_of_format_1_finds_the_detections_that_moved_with_it(format_1, tmp_path):
    (archive := tmp_path / "archive").mkdir()
    for name in ("run", "study", "d.jsonl"):
        (tmp_path / name).rename(archive / name)
    (archive / "d.jsonl").write_text("")
    run = shutil.copytree(archive / "run", archive / "second")
    assert gazerange.locate(run, archive / "study").missing == [str(tmp_path / "d.jsonl")]
    write_detections(archive / "d.jsonl")
    assert not gazerange.locate(archive / "run", archive / "study").missing
    assert gazerange.rerun(archive / "run", tmp_path / "again").identical


def test_a_recording_that_moved_with_the_others_is_found_in_a_hidden_folder(study, label, tmp_path):
    hidden = (study / "b").rename(study / ".b")
    run = label([study / "a", hidden]).folder
    disk = study.rename(tmp_path / "disk")
    assert gazerange.locate(run, disk).found[".b"] == disk / ".b"


def test_a_copy_of_a_recording_is_not_added_as_a_second_one(study, label, tmp_path):
    label(study, table="recording,gaze_offset_x,gaze_offset_y\na,30,0")
    copy = shutil.copytree(study, tmp_path / "disk" / "study")
    run = label(copy)
    assert {name: entry.path for name, entry in run.recordings.items()} == {"a": copy / "a", "b": copy / "b"}
    assert run.entry("a").gaze_offset_px == (30, 0)
    other_gaze = make_recording(tmp_path / "later" / "a", [(60, 60)] * 4)
    assert list(label(other_gaze).recordings) == ["a", "b", "later_a"]
