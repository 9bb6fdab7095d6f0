import csv
import json
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path
from statistics import mean, median
from xml.etree import ElementTree

import pandas as pd
import pytest
from bs4 import BeautifulSoup

import gazerange
from benchmarks.conditions_study import LABEL_OF, write_study
from benchmarks.made_up_run import FRAME_NS, START_NS, add_recording, new_run
from gazerange.labels import DISTANCES
from gazerange.runs.corrections import apply_corrections, corrections_path
from gazerange.summaries import study
from support import frame_time, make_recording

RULES = {"min_dwell_s": 0.25, "max_break_s": 0.15, "min_episode_s": 1.45, "max_episode_break_s": 0.95}


@pytest.fixture(scope="module")
def summarised(tmp_path_factory):
    run, _ = write_study(tmp_path_factory.mktemp("study") / "run", participants=2, frames=1500, sessions=2)
    (path := corrections_path(run.folder, "P01_session1")).parent.mkdir()
    path.write_text("fixation_id,label,corrected_object\n20,far,\n21,near,phone\n22,none,\n23,middle,\n")
    apply_corrections(run, "P01_session1")
    return run, gazerange.summarise(run, **RULES)


@pytest.fixture
def without_figures(monkeypatch):
    monkeypatch.setattr(study, "_write_figures", lambda *_: None)


def table(summary, name="labels"):
    return pd.read_csv(summary.folder / f"{name}.csv")


def trials_by_hand(run):
    """Each trial's key and rows, from the run's files and nothing of the library's."""
    for name, entry in json.loads((run.folder / "run.json").read_text())["recordings"].items():
        with (run.folder / name / "frame_labels.csv").open() as file:
            rows = [row for row in csv.DictReader(file) if row["reason"] != "outside_task"]
        for row in rows:
            if (name, row["fixation_id"]) == ("P01_session1", "21"):
                assert row["object"] != "phone"
                row["object"], row["distance_m"] = "phone", ""
            elif row["final"] != row["auto"]:
                row["object"] = row["distance_m"] = ""
        yield (entry["participant"], name, "all", 1), rows
        for condition in ("task", "reading", "walking", "music"):
            spans = zip(*(entry["events"][f"{condition}.{edge}"] for edge in ("start", "end")), strict=True)
            for number, (start, end) in enumerate(spans, 1):
                within = [row for row in rows if start <= int(row["timestamp"]) < end]
                yield (entry["participant"], name, condition, number), within


def dwells_by_hand(values, min_frames, max_break_frames):
    """Each dwell's value, length in seconds, and whether it directly follows another."""

    def stays(frames):
        found = []
        for index, value in frames:
            if found and found[-1][-1][1] == value and index - found[-1][-1][0] - 1 <= max_break_frames:
                found[-1].append((index, value))
            else:
                found.append([(index, value)])
        return found

    lasting = [stay for stay in stays((i, v) for i, v in enumerate(values) if v) if len(stay) >= min_frames]
    dwells = stays(frame for stay in lasting for frame in stay)
    return [
        (stay[0][1], (stay[-1][0] - stay[0][0] + 1) / 30, stay[0][0] - last[-1][0] - 1 <= max_break_frames)
        for last, stay in pairwise([[(-1000, "")], *dwells])
    ]


@pytest.mark.parametrize(
    ("kind", "column", "names"), [("label", "final", DISTANCES), ("object", "object", LABEL_OF)]
)
def test_times_and_dwells_equal_a_calculation_by_hand(summarised, kind, column, names):
    run, summary = summarised
    expected = {}
    for key, rows in trials_by_hand(run):
        values = [row[column] for row in rows]
        dwells = dwells_by_hand(values, min_frames=8, max_break_frames=4)
        for name in dict.fromkeys([*names, ""]):
            lengths = [seconds for value, seconds, _ in dwells if value == name]
            switches = sum(follows for value, _, follows in dwells if value == name)
            figures = [mean(lengths), median(lengths), max(lengths)] if lengths else [None] * 3
            times = [values.count(name) / 30, len(rows) / 30, values.count(name) / len(rows)]
            counts = [len(lengths), *figures, switches] if name else [None] * 5
            expected[(*key, name or "unassigned")] = times + counts
    found = table(summary, f"{kind}s").set_index(["participant", "recording", "condition", "trial", kind])
    assert list(found.index) == list(expected)
    assert found.to_numpy() == pytest.approx(
        pd.DataFrame(expected.values(), dtype=float).to_numpy(), nan_ok=True
    )
    assert found["switches"].sum() > 100


def test_dioptres_and_near_work_equal_a_calculation_by_hand(summarised):
    run, summary = summarised
    expected = []
    for _, rows in trials_by_hand(run):
        dioptres = [1 / float(row["distance_m"]) for row in rows if row["distance_m"]]
        near = [float(row["distance_m"] or 9) < 0.6 for row in rows]
        episodes = [seconds for _, seconds, _ in dwells_by_hand(near, min_frames=44, max_break_frames=28)]
        times = [
            len(dioptres) / 30,
            len(rows) / 30,
            mean(dioptres),
            sum(dioptres) / 30 / 3600,
            sum(near) / 30,
        ]
        expected.append(
            [*times, len(episodes), *([mean(episodes), max(episodes)] if episodes else [None] * 2)]
        )
    found = table(summary, "distances").loc[:, "seconds":]
    assert found.to_numpy() == pytest.approx(pd.DataFrame(expected).to_numpy(), abs=1e-6, nan_ok=True)
    assert found["episodes"].sum() > 10


def test_report_and_analyse_give_the_summarys_figures_by_its_rules(summarised):
    run, summary = summarised
    rows = table(summary)
    whole = rows.query("condition == 'all'").groupby(["participant", "label"]).sum(numeric_only=True)
    for row in gazerange.analyse(run).time_at_distance:
        own = whole.loc[row["participant"], row["distance"]]
        assert (row["seconds"], row["dwells"]) == pytest.approx((own["seconds"], own["dwells"]))
        assert row["share"] == pytest.approx(own["seconds"] / own["of_seconds"])

    page = BeautifulSoup(gazerange.report(run).path.read_text("utf-8"), "html.parser")
    shown = {tr.td.text: [td.text for td in tr("td")[4:]] for tr in page.select("#shares tbody tr")}
    pooled = rows.groupby(["condition", "label"], sort=False)[["seconds", "of_seconds"]].sum()
    shares = pooled["seconds"] / pooled["of_seconds"]
    assert shown == {
        name: [f"{one:.1%}" for one in shares[name]] for name in ("all", "reading", "walking", "music")
    }
    assert table(summary, "estimates")["share"].tolist() == pytest.approx(shares.tolist())
    assert "at least 250 ms on one label, continuing through breaks of up to 150 ms" in page.text


def test_the_command_needs_no_extra_and_says_that_shares_are_uncorrected(summarised, tmp_path):
    hide = "import sys; sys.modules.update(dict.fromkeys(['shap', 'statsmodels', 'xgboost', 'torch']))"
    program = f"{hide}; from gazerange_flows.cli import main; main()"
    arguments = ["summarise", summarised[0].folder, "--out", tmp_path, "--max-break-s", "0"]
    done = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "These shares are uncorrected" in done.stdout and "walking" in done.stdout
    assert json.loads((tmp_path / "summary.json").read_text())["settings"]["max_break_s"] == 0
    estimates = pd.read_csv(tmp_path / "estimates.csv")
    assert not estimates["corrected"].any() and estimates[["low", "high"]].isna().all(axis=None)


def small_run(folder, events, names=("P1",)):
    """Two seconds near and two far. `events` are in frames."""
    run = new_run(folder / "run")
    times = {name: [START_NS + frame * FRAME_NS for frame in frames] for name, frames in events.items()}
    for name in names:
        add_recording(run, name, ["near"] * 60 + ["far"] * 60, events=times)
    return run


def near_frames(summary):
    rows = table(summary).query("label == 'near' and condition != 'all'")
    return [(row.condition, row.trial, round(row.seconds * 30)) for row in rows.itertuples()]


def test_figures_hold_text_as_text_and_no_name_of_a_person(tmp_path):
    events = {
        f"{name}.{edge}": [at] for name in ("$a<b$", "읽기") for edge, at in (("start", 5), ("end", 90))
    }
    run = small_run(tmp_path, events, ["P1", "Zoe walks"])
    folder = gazerange.summarise(run).folder
    for name in ("shares", "timelines"):
        texts = {text.strip() for text in ElementTree.parse(folder / f"{name}.svg").getroot().itertext()}
        assert {"$a<b$", "#3", "near", "unassigned"} <= texts and "Zoe" not in str(texts)
        assert (folder / f"{name}.pdf").read_bytes().startswith(b"%PDF")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    gazerange.summarise(run)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize("name", ["labels.csv", "shares.svg", "summary.json"])
def test_a_users_file_is_not_replaced(tmp_path, name):
    (tmp_path / name).write_text("mine\n")
    with pytest.raises(gazerange.InputError, match="not replaced"):
        gazerange.summarise(small_run(tmp_path, {}), tmp_path)
    assert [path.read_text() for path in tmp_path.glob("*.*")] == ["mine\n"]


@pytest.mark.parametrize(
    "rule", [{"min_dwell_s": -1}, {"width": 5}, {"labels": "best"}, {"near_work_m": float("nan")}]
)
def test_a_rule_out_of_range_is_refused(tmp_path, rule):
    with pytest.raises(gazerange.InputError, match=next(iter(rule))):
        gazerange.summarise(small_run(tmp_path, {}), **rule)


def test_a_recording_with_no_time_in_the_task_has_rows_without_shares(tmp_path):
    run = new_run(tmp_path / "run")
    add_recording(run, "P1", [""] * 3, columns={"reason": "no_video"}, events={})
    summary = gazerange.summarise(run)
    assert table(summary)["of_seconds"].tolist() == [0] * 4 and table(summary)["share"].isna().all()
    assert "no frame in the task" in summary.notes[0]
    assert gazerange.report(run).recordings == 1


@pytest.mark.usefixtures("without_figures")
class TestConditions:
    def test_events_match_in_any_case_and_trials_may_touch(self, tmp_path):
        summary = gazerange.summarise(small_run(tmp_path, {"Read.start": [0, 50], " read.END": [50, 70]}))
        assert near_frames(summary) == [("Read", 1, 50), ("Read", 2, 10)]
        assert summary.notes == summary.errors == []

    @pytest.mark.parametrize(
        ("starts", "ends", "cause"),
        [([0, 30], [60], "before the next"), ([0], [30, 60], "at 2.0 s has no"), ([0, 60], [30], "the last")],
    )
    def test_a_condition_with_a_missing_event_is_left_out_with_an_error(self, tmp_path, starts, ends, cause):
        run = small_run(tmp_path, {"a.start": starts, "a.end": ends, "b.start": [0], "b.end": [9]})
        summary = gazerange.summarise(run)
        assert near_frames(summary) == [("b", 1, 9)]
        assert len(summary.errors) == 1 and cause in summary.errors[0]

    @pytest.mark.parametrize(
        "events", [{"a.start": [0]}, {"a_start": [0], "a_end": [9]}, {"all.start": [0], "all.end": [9]}]
    )
    def test_events_that_mark_no_condition_are_pointed_out(self, tmp_path, events):
        summary = gazerange.summarise(small_run(tmp_path, events))
        assert len(table(summary)) == 4 and "mark no condition" in summary.notes[0]

    def test_a_table_gives_trials_by_events_or_times_also_to_the_report(self, tmp_path):
        run = small_run(tmp_path, {"go": [0, 40], "rest": [20], "stop": [10, 30, 70]}, ["P1", "P2"])
        (path := tmp_path / "trials.csv").write_text(
            "Our trials\n\nCondition;Recording;Start;End;Start (s);End (s)\n"
            "walk;;go;stop;;\nsit;p2;;;1,5;3\nsit;P2;rest;stop;;\n"
        )
        walks = [("walk", 1, 10), ("walk", 2, 20)]
        assert near_frames(gazerange.summarise(run, conditions=path)) == [
            *walks * 2,
            ("sit", 1, 10),
            ("sit", 2, 14),
        ]
        path.unlink()
        assert ">sit</td>" in gazerange.report(run).path.read_text("utf-8")

    @pytest.mark.parametrize(
        ("row", "cause"),
        [
            ("a,,goo,stop,,", "Did you mean 'go'"),
            ("a,,1,2,,", "call the columns start_s"),
            ("a,P9,,,1,2", "line 2: the run has no recording 'P9'"),
            ("a,,go,,,2", "either two events"),
            ("a,,,,2,1", "the end comes later"),
            ("All,,,,1,2", "the whole task"),
        ],
    )
    def test_a_faulty_table_is_refused(self, tmp_path, row, cause):
        (path := tmp_path / "trials.csv").write_text(f"condition,recording,start,end,start_s,end_s\n{row}\n")
        with pytest.raises(gazerange.InputError, match=cause):
            gazerange.summarise(small_run(tmp_path, {"go": [0], "stop": [9]}), conditions=path)

    @pytest.mark.parametrize(
        ("rows", "cause"), [("a,0,2\na,1,3", "count twice"), ("a,1000,2000", "last frame")]
    )
    def test_times_that_cannot_be_meant_are_an_error(self, tmp_path, rows, cause):
        (path := tmp_path / "trials.csv").write_text(f"condition,start_s,end_s\n{rows}\n")
        assert cause in gazerange.summarise(small_run(tmp_path, {}), conditions=path).errors[0]

    def test_a_whole_recording_is_a_trial_unless_its_times_may_have_been_overlooked(self, tmp_path):
        run, path = small_run(tmp_path, {}, ["P1", "P2"]), tmp_path / "trials.csv"
        path.write_text("recording,condition\nP2,rest\n")
        assert near_frames(gazerange.summarise(run, conditions=path)) == [("rest", 1, 60)]
        path.write_text("recording,condition,onset,offset\nP2,rest,1,2\n")
        with pytest.raises(gazerange.InputError, match="`start_s` and `end_s`"):
            gazerange.summarise(run, conditions=path)

    def test_events_are_kept_by_the_run_and_read_again_once_they_change(self, tmp_path):
        recording = make_recording(tmp_path / "P1", [(9, 9)] * 12, events={"a.start": 1, "a.end": 5})
        (tmp_path / "scene.toml").write_text('rule = "fixed"\ndistance = "near"')
        run = gazerange.label(recording, tmp_path / "scene.toml", tmp_path / "run")
        events = recording / "events.csv"
        events.write_text(events.read_text().replace(str(frame_time(5)), str(frame_time(8))))
        assert near_frames(gazerange.summarise(run)) == [("a", 1, 7)]
        shutil.rmtree(recording)
        summary = gazerange.summarise(run)
        assert near_frames(summary) == [("a", 1, 4)] and summary.notes == []

    def test_a_run_of_the_first_release_is_summarised_without_its_recording(self, tmp_path):
        folder = shutil.copytree(Path(__file__).parents[1] / "runs/format_1", tmp_path / "run")
        summary = gazerange.summarise(folder)
        assert (
            table(summary)["share"].sum() == pytest.approx(1) and table(summary)["participant"].notna().all()
        )
        assert "has no events that can be read" in summary.notes[0]
