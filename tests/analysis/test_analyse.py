import json
import shutil

import numpy as np
import pandas as pd
import pytest

import gazerange
from gazerange.analysis import classifiers, experiments, study
from gazerange.analysis.results import TABLES
from gazerange.labels import DISTANCES
from gazerange.synthetic.eye_study import planted_wearers, write_task
from support import gazerange_command, make_recording


def labelled(folder, name, wearers=1, seconds=9):
    task = write_task(folder, name, planted_wearers(wearers), seconds)
    return gazerange.label(task.recordings, task.scene, folder / f"{name}-run")


def fixed_run(folder, recording, distance="near"):
    (folder / "scene.toml").write_text(f'rule = "fixed"\ndistance = "{distance}"')
    return gazerange.label(recording, folder / "scene.toml", folder / distance)


def test_everything_runs_with_fixed_distance_recordings_pooled(tmp_path, monkeypatch):
    monkeypatch.setattr(experiments, "REPEATS", 2)
    monkeypatch.setattr(classifiers, "TREES", 10)
    runs = [labelled(tmp_path, name, 3, 6) for name in DISTANCES] + [labelled(tmp_path, "varied", 3, 18)]
    analysis = gazerange.analyse(runs, full=True)
    assert {name: setting.recordings for name, setting in analysis.settings.items()} == {
        "fixed-distance": 9,
        "varied": 3,
    }
    features = pd.DataFrame(analysis.features).query("setting == 'fixed-distance'")
    z = features.query("feature == 'signed_vergence_deg'").groupby("distance")["z_mean"].mean()
    assert z["near"] > 1 and z["far"] < -0.7
    assert "No classification of 10 s windows" in analysis.settings["varied"].notes[0]

    scores = pd.DataFrame(analysis.classification).query("setting == 'varied'")
    table_4 = scores.query("features == 'all' and trained_on == 'varied'")
    assert len(table_4) == 7 * 2
    assert set(table_4.query("repeats == 2")["classifier"]) == {
        "MLP",
        "Decision tree",
        "Random forest",
        "XGBoost",
    }
    assert scores.query("trained_on == 'fixed-distance'")["accuracy"].item() > 0.55
    ablations = scores.query("features != 'all'").set_index("features")["accuracy"]
    assert len(ablations) == 7
    assert ablations["vergence only"] > 0.6 > 0.5 > ablations["pupil only"]
    assert "left eye only" in gazerange.report(runs[0]).path.read_text("utf-8")


def test_the_command_on_a_real_export_gives_vergence_but_no_tests_for_one_person(samples, tmp_path):
    source = samples / "no-video/neon-cloud"
    run = fixed_run(tmp_path, source)
    done = gazerange_command("analyse", run.folder, "--json")
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert result == json.loads((run.folder / "analysis/analysis.json").read_text())
    assert result["statistics"] == result["classification"] == []
    assert all("3 participants" in note for note in result["settings"]["fixed-distance"]["notes"])

    eyes = pd.read_csv(source / "3d_eye_states.csv")
    cosine = sum(eyes[f"optical axis left {axis}"] * eyes[f"optical axis right {axis}"] for axis in "xyz")
    medians = {row["feature"]: row["median"] for row in result["features"]}
    assert "vergence_distance_m" in set(pd.read_csv(run.folder / "analysis/features.csv")["feature"])
    assert "vergence_distance_m" not in {row["feature"] for row in result["summary"]}
    assert medians["vergence_angle_deg"] == pytest.approx(np.degrees(np.arccos(cosine)).median(), abs=0.1)


@pytest.mark.parametrize("gaze", [(10, 10), (-50, 10)])
def test_without_eye_states_there_are_times_and_a_statement(tmp_path, gaze):
    analysis = gazerange.analyse(fixed_run(tmp_path, make_recording(tmp_path / "one", [gaze] * 30)))
    [setting] = analysis.settings.values()
    assert "No eye states" in setting.notes[0]
    assert analysis.features == analysis.summary == []
    for name, columns in TABLES.items():
        assert list(pd.read_csv(analysis.folder / f"{name}.csv")) == columns.split()


def test_final_labels_are_used_unless_auto_is_asked_for(tmp_path):
    run = labelled(tmp_path, "varied")
    [name] = run.recordings
    run.write_tables(name, run.frame_labels(name).assign(final="far"), run.fixation_labels(name))
    dwells = {
        labels: [row["dwells"] for row in gazerange.analyse(run, labels=labels).time_at_distance]
        for labels in ("final", "auto")
    }
    assert dwells == {"final": [0, 0, 1], "auto": [1, 1, 1]}


def test_a_recording_that_has_gone_is_reported_and_the_rest_analysed(tmp_path):
    run = labelled(tmp_path, "varied", 2)
    gone, _ = run.recordings
    shutil.rmtree(run.entry(gone).path)
    analysis = gazerange.analyse(run)
    assert [error.split(":")[0] for error in analysis.errors] == [gone]
    assert {row["participant"] for row in analysis.features} == {"P2"}
    assert {row["participant"] for row in analysis.time_at_distance} == {"P1", "P2"}


def test_good_tables_are_kept_when_the_recordings_are_out_of_reach(tmp_path):
    run = labelled(tmp_path, "varied")
    folder = gazerange.analyse(run).folder
    before = {path: path.read_bytes() for path in folder.iterdir()}
    [entry] = run.recordings.values()
    shutil.rmtree(entry.path)
    with pytest.raises(gazerange.InputError, match="tables are kept"):
        gazerange.analyse(run)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
    for _ in range(2):
        assert gazerange.analyse(run, tmp_path / "times only").errors


def test_the_first_releases_table_of_times_is_replaced(tmp_path):
    run = fixed_run(tmp_path, make_recording(tmp_path / "one", [(10, 10)] * 3))
    path = tmp_path / "time_at_distance.csv"
    path.write_text("setting,participant,distance,seconds,share,dwells,mean_dwell_s,median_dwell_s\n")
    gazerange.analyse(run, tmp_path)
    assert pd.read_csv(path)["of_seconds"].tolist() == pytest.approx([0.1] * 3)


def test_a_users_table_and_other_recordings_are_not_written_to(tmp_path):
    run = fixed_run(tmp_path, make_recording(tmp_path / "one", [(10, 10)] * 3))
    (tmp_path / "summary.csv").write_text("mine\n")
    with pytest.raises(gazerange.InputError, match=r"summary\.csv.*not replaced"):
        gazerange.analyse(run, tmp_path)
    assert list(tmp_path.glob("*.csv")) == [tmp_path / "summary.csv"]
    with pytest.raises(gazerange.InputError, match="inside a recording"):
        gazerange.analyse(run, make_recording(tmp_path / "other", [(10, 10)]) / "tables")


def test_a_recording_is_never_counted_twice(tmp_path):
    recording = make_recording(tmp_path / "one", [(10, 10)] * 30)
    near, far = (fixed_run(tmp_path, recording, distance) for distance in ("near", "far"))
    assert gazerange.analyse([near, near.folder]).time_at_distance[0]["seconds"] == pytest.approx(1)
    with pytest.raises(gazerange.InputError, match="would count twice"):
        gazerange.analyse([near, far])


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(study, "find_spec", lambda name: name != "shap")
    with pytest.raises(gazerange.InputError, match=r'needs shap.*pip install "\.\[analysis\]"'):
        gazerange.analyse("anywhere")
