import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gazerange
from benchmarks.conditions_study import code_truly, write_study
from benchmarks.planted_bias import Study, simulate
from gazerange.runs.corrections import apply_corrections, corrections_path
from gazerange.runs.run import Run
from gazerange.runs.sample import draw_sample, shared_sample
from gazerange.scenes.parts import Code
from gazerange.summaries import study

LABELS = ["near", "middle", "far", ""]


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    return write_study(tmp_path_factory.mktemp("study") / "run", participants=3, frames=9000)


@pytest.fixture
def run(written, tmp_path, monkeypatch):
    monkeypatch.setattr(study, "_write_figures", lambda *_: None)
    return Run.open(shutil.copytree(written[0].folder, tmp_path / "run"))


@pytest.fixture
def truth(written):
    return written[1]


def frames_with_truth(run, truth, condition="task"):
    tables = []
    for name, entry in run.recordings.items():
        frames = run.frame_labels(name).assign(truth=truth[name], recording=name)
        edges = np.ravel([entry.events[f"{condition}.start"], entry.events[f"{condition}.end"]], "F")
        tables.append(frames[(edges.searchsorted(frames["timestamp"]) % 2 == 1)])
    return pd.concat(tables).query("reason != 'outside_task'")


def figures(summary, figure="share", condition="all"):
    return np.array([getattr(one, figure) for one in summary.estimates if one.condition == condition])


def code_sample(run, truth, fixations, participants=None):
    drawn = shared_sample(run, participants, fixations, seed=0).fixations
    code_truly(run, truth, drawn)
    return drawn


def test_intervals_hold_the_truth_and_are_narrower_than_from_codes_alone():
    found = simulate(Study(), simulations=1000)
    assert found.bias[2] < -0.03
    assert ((found.coverage >= 0.93) & (found.coverage <= 0.97)).all()
    assert (found.width <= 0.6 * found.width_of_codes_alone).all()


def test_intervals_allow_for_participants_without_codes():
    unlike = Study(participants=19, coded_participants=8, codes_each=400, accuracy=0.85)
    assert simulate(unlike, simulations=150).coverage.min() > 0.88  # under 0.7 without that allowance


@pytest.mark.parametrize("condition", ["task", "reading"])
def test_the_share_is_the_automatic_one_plus_the_weighted_errors(run, truth, condition):
    drawn = code_sample(run, truth, 150)
    summary = gazerange.summarise(run)
    frames = frames_with_truth(run, truth, condition)
    is_drawn = [row.fixation_id in drawn[row.recording] for row in frames.fillna(-1).itertuples()]
    coded = frames[is_drawn]
    stands_for = coded["recording"].map(
        frames_with_truth(run, truth).groupby("recording")["fixation_id"].nunique()
    )
    errors = [
        np.average(1.0 * (coded["truth"] == one) - (coded["auto"] == one), weights=stands_for)
        for one in LABELS
    ]
    automatic, true = (
        frames[column].value_counts(normalize=True)[LABELS].to_numpy() for column in ("auto", "truth")
    )
    expected = automatic + frames["fixation_id"].notna().mean() * np.array(errors)
    assert figures(summary, "share", condition) == pytest.approx(expected)
    assert (figures(summary, "low", condition) < true).all() and (
        true < figures(summary, "high", condition)
    ).all()
    assert automatic[2] < figures(summary, "low", condition)[2] or condition == "reading"
    assert (summary.sample.codes, summary.notes) == (450, [])


def test_coding_everything_gives_the_truth_for_the_study_and_each_participant(run, truth):
    code_truly(run, truth, draw_sample(run, None, None, 0).fixations)
    summary = gazerange.summarise(run)
    frames = frames_with_truth(run, truth)
    for figure in ("share", "low", "high"):
        assert figures(summary, figure) == pytest.approx(frames["truth"].value_counts(normalize=True)[LABELS])
    own = pd.read_csv(summary.folder / "participant_estimates.csv").query(
        "condition == 'all' and label == 'far'"
    )
    assert own["share"].tolist() == pytest.approx(
        (frames["truth"] == "far").groupby(frames["recording"]).mean()
    )


def test_the_advised_sample_gives_about_the_wanted_width(run, truth):
    code_sample(run, truth, 60)
    advice = gazerange.summarise(run, width=0.06).sample
    assert advice.more_codes == 3 * (advice.fixations_each - 60) > 0
    code_sample(run, truth, advice.fixations_each)
    assert 0.04 < max(one.high - one.low for one in gazerange.summarise(run).estimates) < 0.065


def test_a_review_of_the_sample_does_not_hide_the_errors_in_the_rest(run, truth):
    drawn = code_sample(run, truth, 100)
    before = gazerange.summarise(run)
    for name in drawn:
        corrections_path(run.folder, name).parent.mkdir(exist_ok=True)
        shutil.copy(run.folder / "manual/coder1" / f"{name}.csv", corrections_path(run.folder, name))
        apply_corrections(run, name)
    after = gazerange.summarise(run)
    assert figures(after, "seconds")[2] > figures(before, "seconds")[2]
    assert figures(after) == pytest.approx(figures(before))
    shutil.rmtree(run.folder / "manual")
    assert gazerange.summarise(run).sample is None


def test_taught_fixations_are_no_part_of_the_sample(run, truth):
    name, ids = next(iter(code_sample(run, truth, 30).items()))
    fixation_ids = run.frame_labels(name)["fixation_id"]
    frames = fixation_ids[fixation_ids.isin(ids[:7])].drop_duplicates().index
    codes = [Code(recording=Path("taught"), frame=frame, x=0, y=0, label="far") for frame in frames]
    run.manifest.scene = run.manifest.scene.model_copy(update={"codes": codes})
    run.manifest.examples_sha256[Path("taught")] = run.entry(name).sha256["scene.mp4"] = "5" * 64
    summary = gazerange.summarise(run)
    assert summary.sample.codes == 90 - 7 and "taught fixations" in summary.notes[0]


@pytest.mark.parametrize("size", [None, 60])
def test_codes_that_stop_part_of_the_way_are_not_a_random_sample(run, truth, size):
    offered = shared_sample(run, None, size, 0) or draw_sample(run, None, None, 0)
    code_truly(run, truth, {name: ids[:30] for name, ids in offered.fixations.items()})
    summary = gazerange.summarise(run)
    assert summary.sample is None and "only a part" in summary.notes[0]


def test_scattered_codes_without_a_drawn_sample_are_used_with_a_note(run, truth):
    code_truly(run, truth, draw_sample(run, None, 40, 0).fixations)
    summary = gazerange.summarise(run)
    assert summary.sample.codes == 120 and "taken as random" in summary.notes[0]


def test_coders_vote_and_a_tie_or_a_skip_is_no_code(run, truth):
    name, ids = next(iter(code_sample(run, truth, 30).items()))
    [first, second] = pd.read_csv(run.folder / "manual/coder1" / f"{name}.csv")["label"][:2]
    (run.folder / "manual/coder2").mkdir()
    other = "near" if first != "near" else "far"
    answers = f"fixation_id,label\n{ids[0]},{other}\n{ids[1]},{second}\n{ids[2]},skip\n"
    (run.folder / "manual/coder2" / f"{name}.csv").write_text(answers)
    sample = gazerange.summarise(run).sample
    assert (sample.codes, sample.coders) == (89, 2)


def test_one_participants_codes_correct_only_that_participant(run, truth):
    [name] = code_sample(run, truth, 100, participants=1)
    summary = gazerange.summarise(run)
    own = pd.read_csv(summary.folder / "participant_estimates.csv").query("corrected")
    assert summary.sample is None and "two participants" in summary.notes[0]
    assert set(own["participant"]) == {run.entry(name).participant}


def test_unreadable_codes_are_an_error_and_the_tables_are_still_written(run, truth):
    name = next(iter(code_sample(run, truth, 30)))
    (run.folder / "manual/coder1" / f"{name}.csv").write_text("fixation_id,label\n30,nearish\n")
    summary = gazerange.summarise(run)
    assert "nearish" in summary.errors[0] and summary.sample.recordings == 2
