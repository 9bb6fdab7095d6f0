"""What the user says of each recording lasts, and is never misread."""

import pytest

from gazerange.errors import InputError
from support import make_recording


def test_a_second_table_changes_only_what_it_says(study, label):
    label(study, table="recording,session,gaze_offset_x,gaze_offset_y\na,1,30,5\nb,2,7,7")
    label(study, table="recording,participant\na,P1\nb,P2")
    run = label(study, table="recording,session,gaze_offset_x,gaze_offset_y\na,,,0\nb,3,,")
    assert [(e.participant, e.session, e.gaze_offset_px) for e in run.recordings.values()] == [
        ("P1", "1", (30, 0)),
        ("P2", "3", (7, 7)),
    ]
    assert run.frame_labels("a")["gaze_x"][0] == 80


def test_a_recording_that_fails_keeps_its_settings_when_another_is_added(study, label):
    gaze = (study / "a" / "gaze.csv").read_bytes()
    (study / "a" / "gaze.csv").write_text("")
    assert (
        label(study, table="recording,participant,offset x,offset y\na,P1,30,0")
        .manifest.recordings["a"]
        .error
    )
    label(make_recording(study / "c", [(50, 50)] * 3))
    (study / "a" / "gaze.csv").write_bytes(gaze)
    entry = label(study).entry("a")
    assert (entry.participant, entry.gaze_offset_px) == ("P1", (30, 0))


def test_usual_spellings_of_the_headers_are_read(study, label):
    entry = label(study, table="Recording,Participant ID,x offset,y offset,Notes\na,P1,3,4,tired").entry("a")
    assert (entry.participant, entry.gaze_offset_px) == ("P1", (3, 4))


@pytest.mark.parametrize(
    ("headers", "unknown"),
    [
        ("task,Proband", "Proband"),
        ("participant,dx", "dx"),
        ("participant,horizontal offset", "horizontal offset"),
        ("participant,Session no.", "Session no."),
    ],
)
def test_a_column_that_may_be_meant_as_a_known_one_is_refused(study, label, headers, unknown):
    with pytest.raises(InputError, match=f"'{unknown}' is unknown"):
        label(study, table=f"recording,{headers}\na,1,2")


def test_other_columns_are_named_as_unused(study, label, caplog):
    assert label(study, table="recording,participant,age\na,P1,31").entry("a").participant == "P1"
    assert "not used: age" in caplog.text


def test_letter_case_does_not_make_two_people(study, label):
    run = label(study, table="recording,participant\na,P01\nb,p01")
    assert [entry.participant for entry in run.recordings.values()] == ["P01", "P01"]
    run = label(make_recording(study / "c", [(50, 50)] * 3), table="recording,participant\nc,p01")
    assert run.entry("c").participant == "P01"


def test_the_way_that_the_gaze_is_turned_is_kept_by_the_run(study, label):
    label(study, table="recording,gaze_in\na,Displayed")
    assert label(study).open_recording("a").gaze_in == "displayed"
    assert (
        "stored or displayed" in label(study, table="recording,gaze_in\na,up").manifest.recordings["a"].error
    )


def test_another_recording_in_the_same_place_does_not_inherit_the_settings(study, label):
    label(study, table="recording,participant,gaze_offset_x,gaze_offset_y\na,P1,30,0")
    make_recording(study / "a", [(60, 60)] * 5, size_px=(400, 300), wearer="other")
    entry = label(study).entry("a")
    assert (entry.participant, entry.gaze_offset_px) == ("other", (0, 0))
