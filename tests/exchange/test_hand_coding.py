"""Other tools' files as references. `walk` has the label `face` on frames 0 to 2 and 7 to 9."""

import json

import pympi
import pytest

import gazerange
from gazerange import InputError


def scores(run, reference, *annotators):
    result = gazerange.validate(run, reference, annotators=annotators)
    return {
        (name, who): (own.including_none.correct, own.including_none.frames)
        for name, recording in result.recordings.items()
        for who, own in recording.annotators.items()
    }


def test_elan_tiers_are_annotators_and_the_linked_video_says_whose_file_it_is(run, tmp_path):
    document = pympi.Eaf()
    document.add_linked_file("file:///D:/my%20study/walk/scene.mp4", mimetype="video/mp4", time_origin=100)
    document.add_linguistic_type("answer", "Symbolic_Association", timealignable=False)
    document.add_tier("Kim")
    document.add_tier("Bo", "answer", parent="Kim")
    for start_ms, stop_ms, kim, bo in ((0, 33, "none", "None"), (133, 233, "Face ", "=hands")):
        document.add_annotation("Kim", start_ms, stop_ms, kim)
        document.add_ref_annotation("Bo", "Kim", start_ms + 1, bo)
    document.to_file(str(path := tmp_path / "coded.eaf"))
    assert scores(run, path, "Kim", "Bo") == {("walk", "Kim"): (4, 4), ("walk", "Bo"): (1, 4)}
    with pytest.raises(InputError, match=r"--annotator.*has: Kim, Bo"):
        scores(run, path)
    with pytest.raises(InputError, match="no tier 'Kimm'"):
        scores(run, path, "Kimm")


@pytest.mark.parametrize(
    "text",
    [
        "start,stop,label\n0,0.1,face\n0.2,0.3,face\n",
        "Coded by Kim\n\nOnset;Offset;Code\n0,2;0,3;FACE\n;;\n0;0,1;face\n",
        "start,end,label\n0,0.3,face\n0.1,0.2,none\n",
        "start,end,label\n0,0.3,face\n0.1,0.2,skip\n",
        "Observation id\tTime offset (s)\tSubject\tBehavior\tStart (s)\tStop (s)\n"
        "a\t10\tNo focal subject\tface\t10\t10.1\n"
        "a\t10\tNo focal subject\ttalks\t10\t10.3\n"
        "a\t10\tNo focal subject\tface\t10.2\t10.3\n",
        "Time,Behavior,Status\n0,face,START\n0.1,face,STOP\n0.15,cough,POINT\n0.2,face,START\n0.3,face,STOP\n",
    ],
    ids=["plain", "typed", "two at once", "skip", "aggregated events", "tabular events"],
)
def test_start_and_stop_tables(run, tmp_path, text):
    (path := tmp_path / "walk.csv").write_text(text)
    assert scores(run, path) == {("walk", "label"): (5, 6)}


def test_a_boris_project_serves_each_recording_that_it_observed(run, tmp_path, caplog):
    def observation(video, *times_s, subject="child"):
        return {"file": {"1": [video]}, "events": [[time_s, subject, "face", "", ""] for time_s in times_s]}

    observations = {
        "by Kim": observation(r"C:\data\walk\scene.mp4", 0, 0.1),
        "by Bo": observation("/data/walk/scene.mp4", 0, 0.2),
        "P02": observation("copy.mp4", 0, 0.1),
        "pilot": observation("/data/pilot/scene.mp4", 0, 60),
    }
    project = {"behaviors_conf": {"0": {"code": "face", "type": "State event"}}, "observations": observations}
    (path := tmp_path / "lab.boris").write_text(json.dumps(project))
    expected = {("walk", "by Kim"): (3, 3), ("walk", "by Bo"): (3, 6), ("P02", "child"): (3, 3)}
    assert scores(run, path) == expected and "pilot" in caplog.text

    observations["P02"]["events"] += observation("", 0.1, 0.3, subject="parent")["events"]
    path.write_text(json.dumps(project))
    with pytest.raises(InputError, match="subject who wore the tracker"):
        scores(run, path)
    assert scores(run, path, "child") == expected


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("walk.csv", "start,stop,label\n0,100,face\n", "not seconds"),
        ("walk.csv", "start,stop,label\n0.2,0.1,face\n", "no stop after"),
        ("walk.csv", "time,behavior,status\n0.2,face,START\n", "no stop after"),
        ("walk.csv", "start,stop,label\n0,0.1,face\n0.1,0.2,fcae\n", "'fcae' is none of"),
        ("walk.csv", "start,stop,behavior\n0,0.1,talks\n", "'talks' is none of"),
        ("walk.csv", "start,stop,label\n", "no interval"),
        ("walk.csv", "start,stop,Kim\n0,0.1,face\n", "--annotator"),
        ("other.csv", "start,stop,label\n0,0.1,face\n", "RECORDING="),
        ("walk.eaf", "<ANNOTATION_DOCUMENT><TIER", "not an ELAN file"),
        ("walk.boris", "[]", "not a BORIS project"),
    ],
)
def test_what_cannot_be_scored_is_refused_with_its_cause(run, tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=cause):
        gazerange.validate(run, tmp_path / name)
