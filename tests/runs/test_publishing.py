"""A reader sees the old run or the new one, or is told."""

import os
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path

import numpy as np
import pytest

import gazerange
from gazerange import files
from gazerange.errors import InputError
from gazerange.recordings.video_writer import write_video
from support import frame_time

NEAR = 'rule = "fixed"\ndistance = "near"\n'
OFFSETS = "recording,gaze_offset_x,gaze_offset_y\na,30,0\nb,30,0"


class Killed(BaseException):
    pass


def state(folder):
    run = gazerange.Run.open(folder)
    said = {run.manifest.scene.distance}
    for name, entry in run.recordings.items():
        said |= {*run.frame_labels(name)["auto"], *run.fixation_labels(name)["auto"], entry.gaze_offset_px[0]}
    return list(run.recordings), said


def replace_video(recording, frames):
    images = np.random.default_rng(1).integers(0, 255, (frames, 240, 320, 3), np.uint8)
    write_video(recording / "scene.mp4", images, frame_time(np.arange(frames)))


def test_a_relabel_that_is_killed_at_any_step_leaves_one_whole_run(study, label, tmp_path, monkeypatch):
    old, new = (["a", "b"], {"far", 0}), (["a", "b"], {"near", 30})
    first, replace, seen = label(study).folder, Path.replace, []
    for steps in count():
        run, left = shutil.copytree(first, first.with_name(f"run{steps}")), iter(range(steps))

        def replace_until_killed(source, target, left=left):
            if next(left, None) is None:
                raise Killed
            return replace(source, target)

        with monkeypatch.context() as patch, suppress(Killed):
            patch.setattr(Path, "replace", replace_until_killed)
            patch.setattr(shutil, "rmtree", lambda *_, **__: None)  # a killed process tidies nothing
            label(study, NEAR, OFFSETS, out=run)
            break
        on_disk = {"near" in table.read_text() for table in run.glob("[ab]/*.csv")}
        assert len(on_disk) <= 1
        seen.append(state(run))
    assert seen == [old] * seen.count(old) + [new] * seen.count(new)
    assert seen.count(old) > 4 < seen.count(new)


def test_a_table_open_in_excel_leaves_the_old_run(study, label, monkeypatch):
    run, replace = label(study).folder, os.replace

    def as_on_windows(source, target):
        if run / "b" / "fixation_labels.csv" in (Path(source), Path(target)):
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", as_on_windows)
    monkeypatch.setattr(files, "REPLACE_PAUSES_S", ())
    with pytest.raises(PermissionError, match="close it"):
        label(study, NEAR, OFFSETS)
    assert state(run) == (["a", "b"], {"far", 0})


def test_a_first_labelling_that_stopped_is_not_taken_for_a_run(study, label, tmp_path):
    def stop_at_b(activity, done, total):
        if activity.endswith(" b"):
            raise Killed

    with pytest.raises(Killed):
        label(study, progress=stop_at_b)
    with pytest.raises(InputError, match="unfinished"):
        gazerange.rerun(study.with_name("run"), tmp_path / "again")
    assert list(label(study).recordings) == ["a", "b"]


@pytest.mark.parametrize("table", ["frame_labels", "fixation_labels"])
def test_a_table_that_lost_rows_is_refused_until_it_is_written_again(study, label, table):
    run = label(study)
    (run.folder / "manual" / "kim").mkdir(parents=True)
    (run.folder / "manual" / "kim" / "a.csv").write_text("fixation_id,label\n2,far\n")
    path = run.folder / "a" / f"{table}.csv"
    whole = path.read_text()
    path.write_text("".join(whole.splitlines(keepends=True)[:2]))
    with pytest.raises(InputError, match=r"has 1 rows, but run\.json says"):
        gazerange.validate(run.folder)
    label(study)
    assert path.read_text() == whole


@pytest.mark.parametrize("fails_first", [False, True])
def test_another_video_does_not_inherit_peoples_labels(study, label, fails_first):
    run = label(study)
    (run.folder / "manual" / "kim").mkdir(parents=True)
    (run.folder / "manual" / "kim" / "a.csv").write_text("fixation_id,label\n1,far\n")
    if fails_first:
        (study / "a" / "scene.mp4").write_text("")
        label(study)
    replace_video(study / "a", 4)
    if not fails_first:
        with pytest.raises(InputError, match="not the one that was labelled"):
            run.open_recording("a")
    assert "that was another recording" in label(study).manifest.recordings["a"].error


def test_a_video_replaced_mid_run_leaves_nothing_under_its_hash(study, label, tmp_path):
    good = (study / "a" / "scene.mp4").read_bytes()
    calls = count()

    def swap(activity, done, total):
        if next(calls) == 1:  # it has been hashed, and not yet decoded
            grey = [np.full((240, 320, 3), 100, np.uint8)] * 4
            write_video(study / "a" / "scene.mp4", grey, frame_time(np.arange(4)))

    with pytest.raises(InputError, match="changed while it was being read"):
        label(study / "a", progress=swap)
    (study / "a" / "scene.mp4").write_bytes(good)
    assert label(study / "a").entry("a").labels["far"] == 4


def test_a_file_that_gazerange_did_not_write_is_not_replaced(study, label):
    for name in ("a/frame_labels.csv", "run_scene.toml", "run.json"):
        mine = study.with_name("run") / name
        mine.parent.mkdir(parents=True, exist_ok=True)
        mine.write_text('{"mine": 1}')
        with pytest.raises(InputError, match=r"not as gazerange writes it|not written by"):
            label(study)
        assert mine.read_text() == '{"mine": 1}'
        mine.unlink()


def test_nothing_is_written_inside_any_recording(study, label):
    for options in ({"out": study / "b" / "run"}, {"store": study / "b" / "store"}):
        with pytest.raises(InputError, match="recording"):
            label(study / "a", **options)
    assert not [path for path in (study / "b").iterdir() if path.is_dir()]
