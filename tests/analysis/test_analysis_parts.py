import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import balanced_accuracy_score

from gazerange.analysis.dwells import dwell_table, time_tables
from gazerange.analysis.samples import FEATURES, labelled_samples
from gazerange.analysis.statistics import compare_distances
from gazerange.analysis.vergence import best_threshold
from gazerange.analysis.windows import cut_windows
from gazerange.labels import DISTANCES
from gazerange.recordings.recording import Recording
from gazerange.summaries.dwells import find_dwells, timed_frames
from gazerange.vergence.angles import signed_vergence_deg, vergence_angle_deg, vergence_distance_m
from support import START_NS

MS = 1_000_000


def eyes_at(times_ms, inward=0.03):
    table = pd.DataFrame(0.0, range(len(times_ms)), FEATURES[3:])
    return table.assign(
        timestamp_ns=START_NS + np.asarray(times_ms) * MS,
        left_axis_x=inward,
        right_axis_x=-inward,
        left_axis_z=1.0,
        right_axis_z=1.0,
        left_centre_x_mm=-30.0,
        right_centre_x_mm=30.0,
    )


def frames_of(letters, step_ms=100):
    """n, m and f are distances; a dot has no object, and x is outside the task."""
    labels = [{"n": "near", "m": "middle", "f": "far"}.get(letter, "") for letter in letters]
    reasons = [{".": "no_object", "x": "outside_task"}.get(letter, "") for letter in letters]
    times_ns = START_NS + np.arange(len(letters)) * step_ms * MS
    return pd.DataFrame({"timestamp": times_ns, "label": labels, "reason": reasons})


def dwells_and_times(frames):
    timed = timed_frames(frames, "label", DISTANCES)
    dwells = find_dwells(timed, min_dwell_s=0.075, max_break_s=0.5)
    return dwell_table(dwells, DISTANCES), time_tables([timed], [dwells], DISTANCES)


def windows_of(letters, times_ms=None, blink_ms=(), copies=1):
    times_ms = np.arange(0, len(letters) * 100 - 50, 5) if times_ms is None else times_ms
    eyes = eyes_at(times_ms)
    eyes["left_pupil_mm"] = times_ms
    gaze = pd.DataFrame(
        {"timestamp_ns": eyes["timestamp_ns"], "worn": True, "blink": np.isin(times_ms, blink_ms)}
    )
    recording = Recording(None, "", None, None, gaze, None, None, None, None, (), lambda: eyes)
    samples = labelled_samples(recording, frames_of(letters), DISTANCES)
    return cut_windows(pd.concat(samples.assign(recording=number) for number in range(copies)), (1.0,))


def test_only_the_signed_angle_tells_converging_from_diverging():
    converging, diverging = eyes_at([0], 0.03), eyes_at([0], -0.03)
    angle = np.degrees(2 * np.arctan(0.03))
    assert [*vergence_angle_deg(converging), *vergence_angle_deg(diverging)] == pytest.approx([angle, angle])
    assert [*signed_vergence_deg(converging), *signed_vergence_deg(diverging)] == pytest.approx(
        [angle, -angle]
    )
    assert vergence_distance_m(converging, vergence_angle_deg(converging)) == pytest.approx([1.0])
    assert np.isnan(vergence_distance_m(converging, np.zeros(1)))


def test_a_blink_does_not_end_a_dwell_but_a_long_break_does():
    dwells, tables = dwells_and_times(frames_of("nnn..nnff......ffm"))
    assert dwells["distance"].tolist() == ["near", "far", "far", "middle"]
    assert dwells["duration_s"].tolist() == pytest.approx([0.7, 0.2, 0.2, 0.1])
    assert tables["time_at_distance"]["seconds"].tolist() == pytest.approx([0.5, 0.1, 0.4])
    moves = tables["transitions"].query("count > 0")
    assert moves[["from", "to", "count"]].to_numpy().tolist() == [["near", "far", 1], ["far", "middle", 1]]


def test_a_saccade_passing_over_a_distance_counts_as_time_but_not_as_a_dwell():
    dwells, tables = dwells_and_times(frames_of("nnnnmmfnffff", step_ms=30))
    assert dwells[["previous", "distance"]].to_numpy().tolist() == [["", "near"], ["near", "far"]]
    assert tables["time_at_distance"]["seconds"].tolist() == pytest.approx([0.15, 0.06, 0.15])


def test_a_gap_in_the_video_is_not_time_at_a_distance():
    frames = frames_of("nnnnnn")
    frames.loc[3:, "timestamp"] += 20_000 * MS
    assert dwells_and_times(frames)[0]["duration_s"].tolist() == pytest.approx([0.3, 0.3])


def test_windows_overlap_by_half_and_hold_means():
    assert windows_of("n" * 22)["left_pupil_mm"].tolist() == [497.5, 997.5, 1497.5]


def test_windows_never_span_a_gap_a_pause_or_a_recording():
    dropped = np.setdiff1d(np.arange(0, 1850, 5), np.arange(900, 1000))
    assert len(windows_of("n" * 19)) == 2
    assert windows_of("n" * 19, dropped).empty
    assert windows_of("n" * 9 + "x" + "n" * 9).empty
    assert windows_of("n" * 9, copies=2).empty


def test_blinks_are_masked_within_a_window():
    assert windows_of("n" * 12, blink_ms=range(800, 1000))["left_pupil_mm"].tolist() == [397.5]


def test_a_window_takes_its_most_frequent_distance_if_half_is_labelled():
    assert windows_of("nnnfffff....")["distance"].tolist() == [2]
    assert windows_of("nnn.........").empty


@given(*[st.lists(st.integers(0, 9), min_size=1, max_size=6)] * 2)
def test_no_threshold_beats_the_one_found(above, below):
    truth, values = [True] * len(above) + [False] * len(below), np.array(above + below, float)
    threshold, accuracy = best_threshold(values[: len(above)], values[len(above) :])
    assert balanced_accuracy_score(truth, values > threshold) == pytest.approx(accuracy)
    assert accuracy == pytest.approx(
        max(balanced_accuracy_score(truth, values >= cut) for cut in set(values))
    )


def compared(means):
    table = pd.DataFrame(means, columns=DISTANCES[: means.shape[1]]).reset_index(names="participant")
    return compare_distances(
        table.melt("participant", var_name="distance", value_name="z_mean").assign(feature="f"), DISTANCES
    )


def test_normal_means_get_anova_with_effect_sizes_and_holm():
    means = np.random.default_rng(1).normal([1, 0.5, 0], 1, (12, 3))
    tests = compared(means)
    overall, pairs = tests.query("stage == 'overall'").iloc[0], tests.query("stage == 'pair'")
    within = means - means.mean(axis=1, keepdims=True)
    between, error = 12 * (within.mean(axis=0) ** 2).sum(), ((within - within.mean(axis=0)) ** 2).sum()
    f = (between / 2) / (error / 22)
    expected = [f, stats.f.sf(f, 2, 22), between / (between + error)]
    assert overall[["statistic", "p", "effect_size"]].tolist() == pytest.approx(expected)
    difference = means[:, 0] - means[:, 1]
    assert pairs["effect_size"].iloc[0] == pytest.approx(difference.mean() / difference.std(ddof=1))
    assert pairs["p_holm"].min() == pytest.approx(3 * pairs["p"].min())


def test_skewed_means_get_friedman_and_wilcoxon():
    means = np.random.default_rng(1).normal([2, 1, 0], 0.1, (12, 3))
    means[0, 0] = 30
    tests = compared(means).query("stage != 'normality'")
    assert tests["test"].tolist() == ["Friedman"] + ["Wilcoxon"] * 3
    assert tests["p"].iloc[0] == pytest.approx(stats.friedmanchisquare(*means.T).pvalue)
    assert tests["effect_size"].tolist() == pytest.approx([1] * 4)


def test_two_distances_get_one_paired_test_and_two_people_none():
    means = np.random.default_rng(1).normal(0, 1, (8, 3))
    assert compared(means[:, :2]).query("stage != 'normality'")["distances"].tolist() == ["near-middle"]
    assert compared(means[:2]).empty
