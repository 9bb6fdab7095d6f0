"""Labelling made-up recordings from given detections, so that no model is needed."""

import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from filelock import FileLock

import gazerange
from gazerange.errors import GazerangeError, InputError
from gazerange.runs import publishing
from gazerange.scenes.loading import load_scene
from support import gazerange_command, make_recording, writable_copy

ON, OFF = (50, 50), (250, 200)
CUP = {"phrase": "cup", "score": 0.8, "box": [0, 0, 100, 100]}
SCENE = '[objects.cup]\ndistance = "near"\nphrases = ["cup"]\n'
FIXED = 'rule = "fixed"\ndistance = "far"\n'


@pytest.fixture
def label(tmp_path, write, detections_file):
    def label(paths, scene=SCENE, things=(CUP,), frames=4, **options):
        detections = None if "fixed" in scene else detections_file([list(things)] * frames)
        return gazerange.label(
            paths, write("scene.toml", scene), tmp_path / "run", detections=detections, **options
        )

    return label


@pytest.fixture
def desk(tmp_path):
    return make_recording(tmp_path / "study" / "desk", [ON, ON, OFF, OFF], fixations=[(0, 1), (2, 3)])


def test_every_frame_has_a_label_or_a_reason(tmp_path, label):
    texture = np.random.default_rng(0).integers(0, 255, (240, 320, 3), np.uint8)
    recording = make_recording(
        tmp_path / "Indoor_P07_2025-01-02_10-00-00_ab12",
        [ON, ON, None, ON, ON, (-3, 50), OFF, ON, ON],
        images=[np.full_like(texture, 100), *[texture] * 8],
        events={"task.start": 2, "task.end": 7},
        blinks=[3],
        not_worn=[4],
        fixations=[(7, 8)],
    )
    run = label(recording, frames=9)
    header = (run.folder / recording.name / "frame_labels.csv").read_text().partition("\n")[0]
    assert header.startswith("timestamp,frame_index,auto,gaze_x,gaze_y,fixation_id,object,score,reason")
    table = run.frame_labels(recording.name)
    assert (table["auto"] + table["reason"]).tolist() == [
        *("no_video", "outside_task", "no_gaze", "blink", "not_worn", "gaze_outside_frame"),
        *("no_object", "near", "outside_task"),
    ]
    assert (run.entry(recording.name).participant, run.entry(recording.name).task) == ("P07", "Indoor")


def test_the_paper_flickers_within_a_fixation_and_fast_does_not(tmp_path, label):
    recording = make_recording(tmp_path / "r", [ON, ON, OFF, ON, ON, OFF], fixations=[(0, 3), (4, 5)])
    paper = label(recording, frames=6, method="paper")
    assert paper.frame_labels("r")["auto"].tolist() == ["near", "near", "", "near", "near", ""]
    fixations = paper.fixation_labels("r")
    assert fixations[["auto", "share", "middle_frame"]].to_numpy().tolist() == [
        ["near", 0.75, 2],
        ["", 0.5, 5],
    ]
    fast = label(recording, frames=6).frame_labels("r")
    assert fast[["auto", "score"]][:4].to_numpy().tolist() == [["near", 0.6]] * 4
    assert fast["auto"][4:].tolist() == ["near", ""]


def test_fast_goes_by_the_outline_and_the_paper_by_the_box(desk, label):
    corner = CUP | {"polygon": [[0, 0], [100, 0], [100, 20], [20, 20], [20, 100], [0, 100]]}
    assert label(desk, things=[corner], method="paper").entry("desk").labels["near"] == 2
    assert label(desk, things=[corner]).entry("desk").labels["near"] == 0


def test_a_distractor_in_front_leaves_the_frame_unassigned(desk, label):
    hand = {"phrase": "hand", "score": 0.9, "box": [40, 40, 60, 60]}
    row = label(desk, SCENE + '[objects.hand]\nphrases = ["hand"]', [CUP, hand]).frame_labels("desk").iloc[0]
    assert (row["auto"], row["object"], row["reason"]) == ("", "hand", "no_object")


def test_fixed_intervals_may_repeat(tmp_path, label):
    events = {"read": 1, "rest": 2, "Read ": 4, "REST": 5}
    recording = make_recording(tmp_path / "r", [ON] * 7, events=events)
    scene = 'rule = "fixed"\n[[intervals]]\nstart = "read"\nend = "rest"\ndistance = "Near"'
    assert label(recording, scene).frame_labels("r")["auto"].tolist() == [
        "",
        "near",
        "near",
        "",
        "near",
        "near",
        "",
    ]
    with pytest.raises(InputError, match=r"no event 'reed'.*Did you mean 'read'"):
        label(recording, scene.replace('"read"', '"reed"'))
    with pytest.raises(InputError, match="the last 'rest' event has no 'read' event after it"):
        label(
            recording,
            scene.replace('start = "read"', 'start = "rest"').replace('end = "rest"', 'end = "read"'),
        )


def test_a_recording_with_nothing_to_label_still_gets_its_tables(tmp_path, label):
    recording = make_recording(tmp_path / "r", [ON] * 4, blinks=range(4))
    for scene in (SCENE, 'rule = "zones"\nzones.near_line = "cup"\n' + SCENE):
        run = label(recording, scene)
        assert run.entry("r").unassigned == {"blink": 4}
        assert run.fixation_labels("r").empty


def test_a_gaze_offset_is_applied_once_however_often_the_run_is_repeated(tmp_path, desk, label, write):
    table = write("table.csv", "recording,participant,gaze_offset_x,gaze_offset_y\ndesk,P3,-200,-150")
    for options in ({"gaze_offset_px": (-200, -150)}, {}, {"recordings": table}, {"recordings": table}, {}):
        run = label(desk, **options)
        assert run.frame_labels("desk")["gaze_x"].tolist() == [-150, -150, 50, 50]
    assert run.frame_labels("desk")["auto"].tolist() == ["", "", "near", "near"]
    assert run.open_recording("desk").gaze["x_px"].tolist() == [-150, -150, 50, 50]
    assert gazerange.rerun(run, tmp_path / "again").identical
    assert gazerange.Run.open(tmp_path / "again").entry("desk").participant == "P3"
    assert label(desk, gaze_offset_px=(0, 0)).frame_labels("desk")["gaze_x"][0] == 50


def test_one_bad_recording_does_not_stop_the_others(tmp_path, desk, write):
    (make_recording(tmp_path / "study" / "broken", [ON] * 4) / "world_timestamps.csv").unlink()
    done = gazerange_command(
        "label", tmp_path / "study", "--scene", write("s.toml", FIXED), "--out", tmp_path / "run", "--json"
    )
    recordings = json.loads(done.stdout)["recordings"]
    assert done.returncode == 1
    assert recordings["desk"]["labels"]["far"] == 4
    assert "world_timestamps.csv" in recordings["broken"]["error"]
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("scene", "message"),
    [
        (
            '[objects.cup]\ndistanse = "near"',
            r"scene.toml: objects.cup: unknown key 'distanse'. Did you mean 'distance'",
        ),
        (
            '[objects.cup]\ndistance = "close"',
            r"objects.cup.distance: no label 'close'. Known: near, middle, far",
        ),
        ('[objects.cup]\ndistance = "near"', r"scene.toml: objects.cup has neither"),
        ("[objects.cup", "scene.toml: not valid TOML"),
        ('rule = "zones"\nzones.near_line = "cups"\n' + SCENE, "no object 'cups'. Did you mean 'cup'"),
        ('detector = "detr-resnet-50"\n' + SCENE.replace('["cup"]', '["phone"]'), "nearest are 'cell phone'"),
        (
            SCENE + 'examples = [{recording = "study/desk", frame = 9, point = [1, 1]}]',
            "on frame 9, but .* has 4",
        ),
        (
            SCENE + 'examples = [{recording = "study/desk", frame = 0, point = [900, 1]}]',
            "outside the 320x240",
        ),
    ],
)
def test_a_wrong_scene_is_named_with_its_cause(tmp_path, desk, write, scene, message):
    with pytest.raises(InputError, match=message):
        gazerange.label(desk, write("scene.toml", scene), tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_frame_count_that_disagrees_is_one_message(tmp_path, desk, write):
    times = desk / "world_timestamps.csv"
    times.write_text("".join(times.read_text().splitlines(keepends=True)[:-1]))
    done = gazerange_command("label", desk, "--scene", write("s.toml", FIXED), "--out", tmp_path / "run")
    [message] = done.stderr.strip().splitlines()
    assert done.returncode == 2
    assert all(part in message for part in ("world_timestamps.csv", "scene.mp4", " 3 ", " 4 "))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "line 1: not valid JSON"),
        ('{"frame_index": 4, "detections": []}', "frame 4, but the video has 4"),
        ('{"frame_index": 0, "detections": [{"phrase": "cup"}]}', "line 1: detections.0.box"),
        ("", "empty"),
    ],
)
def test_wrong_detections_are_named_by_line(tmp_path, desk, write, text, message):
    with pytest.raises(InputError, match=message):
        gazerange.label(desk, write("s.toml", SCENE), tmp_path / "run", detections=write("d.jsonl", text))


def test_one_file_of_detections_cannot_serve_two_videos(desk, label):
    make_recording(desk.with_name("other"), [ON] * 4, size_px=(400, 300))
    with pytest.raises(InputError, match="describes one video"):
        label(desk.parent)


def test_recordings_are_added_under_lasting_names_but_settings_are_never_mixed(tmp_path, desk, label):
    twin = make_recording(tmp_path / "elsewhere" / "desk", [ON] * 3)
    label(desk, FIXED)
    assert {name: entry.frames for name, entry in label(twin, FIXED).recordings.items()} == {
        "desk": 4,
        "elsewhere_desk": 3,
    }
    with pytest.raises(InputError, match="also holds 'desk'"):
        label(twin, FIXED.replace("far", "near"))
    assert list(label([twin, desk], FIXED.replace("far", "near")).recordings) == ["desk", "elsewhere_desk"]


def test_fixations_that_people_have_labelled_never_change(tmp_path, desk, label):
    first = label(desk).fixation_spans("desk")
    manual = tmp_path / "run" / "manual" / "kim" / "desk.csv"
    manual.parent.mkdir(parents=True)
    manual.write_text("fixation_id,label\n1,far\n")
    shutil.rmtree(desk)
    make_recording(desk, [ON] * 4, fixations=[(0, 3)])
    pd.testing.assert_frame_equal(label(desk, FIXED).fixation_spans("desk"), first)
    shutil.rmtree(desk)
    make_recording(desk, [ON] * 5)
    with pytest.raises(InputError, match="that was another recording"):
        label(desk, FIXED)
    assert manual.read_text() == "fixation_id,label\n1,far\n"
    assert gazerange.Run.open(tmp_path / "run").entry("desk").frames == 4


def test_a_second_labelling_into_one_folder_is_refused(tmp_path, desk, label, monkeypatch):
    monkeypatch.setattr(publishing, "LOCK_WAIT_S", 0.05)
    with FileLock(tmp_path / "run" / ".lock"), pytest.raises(InputError, match="another gazerange"):
        label(desk)
    assert not (tmp_path / "run" / "desk").exists()


def test_results_never_go_among_a_recordings_files(desk, write):
    for out in (desk, desk / "run", desk.parent):
        with pytest.raises(InputError, match="own files"):
            gazerange.label(desk, write("s.toml", FIXED), out)


@pytest.mark.parametrize(
    ("method", "code", "message"),
    [("mkdir", errno.EROFS, "cannot be written"), ("replace", errno.ENOSPC, "No space left")],
)
def test_a_read_only_or_full_disk_is_named_and_harms_nothing(
    tmp_path, desk, label, monkeypatch, method, code, message
):
    label(desk)
    before = {path: path.read_bytes() for path in (tmp_path / "run").rglob("*.*") if path.name != ".lock"}

    def refuse(path, *_, **__):
        raise OSError(code, os.strerror(code), str(path))

    monkeypatch.setattr(Path, method, refuse)
    with pytest.raises((GazerangeError, OSError), match=message) as raised:
        label(desk, FIXED)
    assert str(tmp_path / "run") in str(raised.value)
    assert {
        path: path.read_bytes() for path in (tmp_path / "run").rglob("*.*") if path.name != ".lock"
    } == before


def test_a_name_like_a_formula_stays_text(desk, label):
    run = label(desk, SCENE.replace("objects.cup", 'objects."=1+1"'))
    assert ",'=1+1," in (run.folder / "desk" / "frame_labels.csv").read_text()
    assert run.frame_labels("desk")["object"][0] == "=1+1"


def test_rerun_reports_a_changed_input_and_what_it_changed(tmp_path, desk, label):
    run = label(desk)
    gaze = desk / "gaze.csv"
    gaze.write_text(gaze.read_text().replace(",250,200,", ",50,50,"))
    done = gazerange_command("rerun", run.folder, "--out", tmp_path / "again", "--json")
    difference = json.loads(done.stdout)["recordings"]["desk"]
    assert (done.returncode, difference["changed_labels"], difference["changed_inputs"]) == (
        1,
        2,
        ["gaze.csv"],
    )
    with pytest.raises(InputError, match="already holds a run"):
        gazerange.rerun(run, tmp_path / "again")


def test_help_imports_neither_torch_nor_prefect():
    script = "import sys, gazerange_flows.cli as cli; sys.argv[1:] = ['--help']; cli.main()"
    done = subprocess.run([sys.executable, "-X", "importtime", "-c", script], capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "label" in done.stdout
    assert "typer" in imported
    assert not imported & {"torch", "prefect", "pandas"}


def test_a_moved_recording_keeps_its_name_and_another_cannot_take_it(tmp_path, desk, label):
    label(desk, FIXED)
    moved = desk.parent.rename(tmp_path / "archive") / "desk"
    other = make_recording(tmp_path / "day2" / "desk", [ON] * 3)
    assert {name: entry.frames for name, entry in label(other, FIXED).recordings.items()} == {
        "desk": 4,
        "day2_desk": 3,
    }
    assert label(moved, FIXED).entry("desk").path == moved


def test_a_recording_that_fails_leaves_no_tables_of_the_old_scene(tmp_path, desk, label):
    other = make_recording(desk.with_name("other"), [ON] * 3)
    label(desk.parent, FIXED)
    (other / "gaze.csv").write_text("")
    run = label(desk.parent, FIXED.replace("far", "near"))
    assert [table.parent.name for table in run.folder.glob("*/frame_labels.csv")] == ["desk"]


def test_a_wearers_recordings_share_a_vergence_fit_however_they_were_added(samples, tmp_path, label):
    scene = 'rule = "fixed"\ndistance = "near"'
    first, second = (writable_copy(samples / "window" / "cloud", tmp_path / name) for name in "ab")
    alone = label(first, scene).entry("a").vergence.fixations
    run = label(second, scene)
    assert run.entry("a").vergence.fixations == run.entry("b").vergence.fixations == 2 * alone > 0


def test_a_prompt_in_one_string_is_several_phrases(write):
    scene = load_scene(write("s.toml", SCENE.replace('["cup"]', '"Cell Phone, hand."')))
    assert scene.objects["cup"].phrases == ["cell phone", "hand"]
