import json

import numpy as np
import pandas as pd
import pympi
import pytest

import gazerange
from gazerange import InputError
from gazerange.exchange.intervals import tracker_intervals_ns
from gazerange.exchange.playback import Playback
from gazerange.scenes.scene import Scene
from support import frame_time, gazerange_command

WALK_MS = [(0, 100, "face"), (133, 200, "toy & <box>"), (200, 233, "=hands"), (233, 333, "face")]


def test_an_independent_parser_reads_the_elan_file(run, tmp_path):
    gazerange.export(run, "elan", tmp_path / "out")
    document = pympi.Eaf(str(tmp_path / "out" / "walk.eaf"), suppress_version_warning=True)
    assert document.get_annotation_data_for_tier("label") == WALK_MS
    assert document.get_annotation_data_for_tier("object") == [(0, 100, "mum"), (233, 333, "mum")]
    [video] = document.media_descriptors
    assert (tmp_path / "out" / video["RELATIVE_MEDIA_URL"]).samefile(run.entry("walk").path / "scene.mp4")


@pytest.mark.parametrize(("to", "file"), [("elan", ""), ("boris", ""), ("boris", "gazerange.boris")])
def test_an_export_comes_back_through_validate(run, to, file):
    result = gazerange.validate(run, gazerange.export(run, to).folder / file)
    scores = {name: (one.majority.correct, one.majority.frames) for name, one in result.recordings.items()}
    assert scores == {"walk": (9, 9), "P02": (9, 9)}


def test_corrections_are_exported_without_the_object_that_misled(run):
    frames = run.frame_labels("walk")
    frames.loc[:2, ["final", "final_object"]] = "=hands", ""
    run.write_tables("walk", frames, run.fixation_labels("walk"))
    document = pympi.Eaf(
        str(gazerange.export(run, "elan").folder / "walk.eaf"), suppress_version_warning=True
    )
    assert document.get_annotation_data_for_tier("label")[0] == (0, 100, "=hands")
    assert document.get_annotation_data_for_tier("object") == [(233, 333, "mum")]


def test_bids_has_events_with_a_sidecar_and_no_names(run, tmp_path):
    out = tmp_path / "out"
    printed = json.loads(
        gazerange_command("export", run.folder, "--to", "bids", "--out", out, "--json").stdout
    )
    table = out / "sub-A" / "beh" / "sub-A_task-gaze_events.tsv"
    assert printed["recordings"] == {
        "walk": str(table),
        "P02": str(out / "sub-P02" / "beh" / "sub-P02_task-gaze_events.tsv"),
    }
    events = pd.read_csv(table, sep="\t")
    assert list(events) == ["onset", "duration", "trial_type"]
    assert events["onset"].tolist() == pytest.approx([0, 4 / 30, 6 / 30, 7 / 30], abs=1e-6)
    assert events["duration"].tolist() == pytest.approx([3 / 30, 2 / 30, 1 / 30, 3 / 30], abs=1e-6)
    levels = json.loads(table.with_suffix(".json").read_text())["trial_type"]["Levels"]
    assert set(events["trial_type"]) == set(levels) == {"face", "toy & <box>", "'=hands"}
    assert not any("Anna" in path.read_text() for path in out.rglob("*.*"))


def test_bids_numbers_one_persons_recordings_and_never_merges_two_people(run):
    run.entry("walk").participant = "P02"
    names = [path.name for path in gazerange.export(run, "bids").recordings.values()]
    assert sorted(names) == [f"sub-P02_task-gaze_run-{number}_events.tsv" for number in (1, 2)]
    run.entry("walk").participant = "P-02"
    with pytest.raises(InputError, match="another id"):
        gazerange.export(run, "bids")


def test_neon_events_are_on_the_trackers_clock(run):
    events = pd.read_csv(gazerange.export(run, "neon").folder / "P02" / "events.csv")
    assert list(events) == ["recording id", "timestamp [ns]", "name", "type"]
    assert events.iloc[:2, :3].to_numpy().tolist() == [
        ["abc", frame_time(0), "face.start"],
        ["abc", frame_time(3), "face.end"],
    ]


def test_a_label_does_not_run_across_a_gap_in_the_video():
    frames = pd.DataFrame({"timestamp": np.array([0, 40, 80, 5000, 5040]) * 10**6, "final": "near"})
    assert (tracker_intervals_ns(frames)[["start", "stop"]] // 10**6).to_numpy().tolist() == [
        [0, 120],
        [5000, 5080],
    ]


def test_times_are_the_players_where_pictures_start_after_sound(samples, tmp_path):
    scene = Scene(rule="fixed", distance="near")
    run = gazerange.label(samples / "tobii-g3" / "table-card", scene, tmp_path / "run")
    assert Playback.of(run, "table-card").starts_ms[:2].tolist() == [197, 237]


def test_no_interval_outlasts_the_video(samples, tmp_path):
    run = gazerange.label(samples / "window" / "cloud", Scene(rule="fixed", distance="near"), tmp_path)
    playback = Playback.of(run, "cloud")
    assert playback.starts_ms[-1] < playback.stops_ms[-1] <= 1000 * sum(playback.lengths_s.values())


def test_an_export_replaces_its_own_files_until_someone_edits_one(run):
    first, second = gazerange.export(run, "elan").files
    for name in run.recordings:
        run.write_tables(name, run.frame_labels(name).assign(final="face"), run.fixation_labels(name))
    before = first.read_text(), second.read_text()
    second.write_text(before[1].replace("mum", "dad"))
    with pytest.raises(InputError, match="not replaced"):
        gazerange.export(run, "elan")
    assert first.read_text() == before[0] and "dad" in second.read_text()
    second.write_text(before[1])
    gazerange.export(run, "elan")
    assert first.read_text() != before[0]


def test_bad_requests_write_nothing(run):
    with pytest.raises(InputError, match="Did you mean 'elan'"):
        gazerange.export(run, "ellan")
    with pytest.raises(InputError, match="inside a recording"):
        gazerange.export(run, "neon", run.entry("walk").path)
    with pytest.raises(InputError, match="inside a recording"):
        gazerange.export(run, "neon", run.entry("walk").path.parent)
