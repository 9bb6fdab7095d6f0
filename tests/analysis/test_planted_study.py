"""A generated 19-participant study, through `label` and `analyse`."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import LeaveOneGroupOut, cross_val_score

import gazerange
from gazerange.analysis.classifiers import CLASSIFIERS, Experiment, run_experiment
from gazerange.analysis.participant import study_participant
from gazerange.analysis.samples import FEATURE_GROUPS, FEATURES
from gazerange.analysis.settings import group_recordings
from gazerange.labels import DISTANCES
from gazerange.synthetic.eye_study import SACCADE_S, VERGENCE_DEG, planted_wearers, write_task

WEARERS = planted_wearers(19)
SIGNED = "feature == 'signed_vergence_deg'"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    task = write_task(folder, "varied", WEARERS, 45)
    return gazerange.label(task.recordings, task.scene, folder / "run")


@pytest.fixture(scope="module")
def table(run):
    folder = gazerange.analyse(run).folder
    return lambda name: pd.read_csv(folder / f"{name}.csv")


@pytest.fixture(scope="module")
def windows(run):
    return pd.concat(
        study_participant("final", (1.0,), sources).tables["windows"][::3].assign(participant=participant)
        for (_, participant), sources in group_recordings([run]).items()
    )


def test_vergence_and_bias_come_back(table):
    means = table("features").query(SIGNED).pivot(index="participant", columns="distance", values="mean")
    offsets = means.loc[[wearer.name for wearer in WEARERS], list(DISTANCES)] - VERGENCE_DEG
    errors = offsets.sub([wearer.bias_deg for wearer in WEARERS], axis=0)
    assert errors.abs().max(axis=None) < 0.35  # the start of each look is spent on the way there


def test_thresholds_lie_between_the_planted_angles(table):
    found = table("thresholds").query(SIGNED).set_index(["participant", "nearer"])
    for wearer in WEARERS:
        near, middle, far = VERGENCE_DEG + wearer.bias_deg
        assert middle < found.loc[(wearer.name, "near"), "threshold_deg"] < near
        assert far < found.loc[(wearer.name, "middle"), "threshold_deg"] < middle
    assert found["balanced_accuracy"].min() > 0.9


def test_latency_and_saccades_come_back(table):
    settling = table("settling").query(SIGNED)
    assert len(settling) == 19 * 14
    assert np.allclose(settling["saccade_ms"], SACCADE_S * 1000)
    found_ms = settling.groupby("participant")["from_saccade_start_ms"].mean()
    for wearer in WEARERS:
        assert found_ms[wearer.name] == pytest.approx(wearer.latency_s * 1000, abs=12)


def test_dwells_and_transitions_are_counted(table):
    assert set(table("time_at_distance")["dwells"]) == {5}
    assert set(table("transitions").groupby("participant")["count"].sum()) == {14}
    assert table("dwells")["duration_s"].mean() == pytest.approx(3, abs=0.1)


def test_statistics_equal_direct_calls(table):
    for feature, tests in table("statistics").groupby("feature"):
        rows = table("features").set_index("feature").loc[feature]
        means = rows.pivot(index="participant", columns="distance", values="z_mean")
        normality = [stats.shapiro(means[distance]).pvalue for distance in DISTANCES]
        assert tests.query("stage == 'normality'")["p"].tolist() == pytest.approx(normality)
        paired = stats.ttest_rel if min(normality) > 0.05 else stats.wilcoxon
        for row in tests.query("stage == 'pair'").itertuples():
            expected = paired(*(means[distance] for distance in row.distances.split("-")))
            assert (row.statistic, row.p) == pytest.approx(tuple(expected), rel=1e-6)
    overall = table("statistics").query("stage == 'overall'").set_index("feature")["p_holm"]
    assert overall["signed_vergence_deg"] < 1e-6
    assert overall[FEATURE_GROUPS["pupil"]].min() > 0.05


def test_classifiers_find_the_planted_signal(table):
    scores = table("classification").set_index("classifier")
    assert set(scores["participants"]) == {19}
    assert scores["accuracy"].drop("Majority").min() > 0.85
    assert scores.loc["Majority", "accuracy"] < 0.4
    assert table("shap").groupby("feature")["mean_abs_shap"].sum().idxmax() == "signed_vergence_deg"


def test_folds_equal_scikit_learns_own(windows):
    experiment = Experiment({}, "LDA", 0, FEATURE_GROUPS["optical axis"], windows, windows)
    ours = pd.DataFrame(run_experiment(experiment)[0]).sort_values("participant")
    data = LinearDiscriminantAnalysis(), windows[experiment.features], windows["distance"]
    for ours_name, name in {"accuracy": "accuracy", "macro_f1": "f1_macro"}.items():
        direct = cross_val_score(*data, groups=windows["participant"], cv=LeaveOneGroupOut(), scoring=name)
        assert ours[ours_name].tolist() == pytest.approx(direct)


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_shuffled_labels_fall_to_chance(windows, classifier):
    shuffled = windows.assign(distance=np.random.default_rng(0).permutation(windows["distance"]))
    scores, _ = run_experiment(Experiment({}, classifier, 0, FEATURES, shuffled, shuffled))
    # Chance is a third. Leaving someone out tilts the rest away from them, so a little under is usual.
    assert 0.2 < np.mean([fold["accuracy"] for fold in scores]) < 0.39
