import json
import math

import numpy as np
import pandas as pd
import pytest

import gazerange
from gazerange import InputError
from gazerange.comparison.metrics import percentiles
from support import gazerange_command

HEAD = 'question = "Which tracker?"\nlimitations = ["One room."]\nnon_claims = ["Nothing medical."]\n'
# 2 px to the millimetre across and 4 down, seen from 500 mm: the centre is at (1000, 1000).
SCREEN = "display = {width_mm=1000, height_mm=500, width_px=2000, height_px=2000, viewing_distance_mm=500}\n"
PROVENANCE = 'revision = "0123abc"\nlicence = "MIT"\ndate = 2026-03-01\n'


@pytest.fixture
def study(tmp_path):
    def write(top="", each=PROVENANCE, end="", head=HEAD, **tables):
        text = head + top
        for name, columns in tables.items():
            pd.DataFrame({"participant": "P1"} | columns).to_csv(tmp_path / f"{name}.csv", index=False)
            text += f'\n[[candidates]]\nname = "{name}"\ntrials = "{name}.csv"\n{each}'
        (tmp_path / "study.toml").write_text(text + end, encoding="utf-8")
        return tmp_path / "study.toml"

    return write


def pooled(path, split="evaluation"):
    return gazerange.compare(path).metrics[split]["a"].pooled


def points(*pairs):
    return dict(zip(["target_x", "target_y", "gaze_x", "gaze_y"], np.array(pairs, float).T, strict=True))


def fraction(rate):
    return rate.numerator, rate.denominator


@pytest.mark.parametrize(
    ("pair", "degrees"),
    [
        ((1000, 1000, 2000, 1000), 45),
        ((0, 1000, 2000, 1000), 90),
        ((1000, 1000, 1000, 2000), math.degrees(math.atan(0.5))),
        ((1500, 1000, 2000, 1000), 45 - math.degrees(math.atan(0.5))),
    ],
)
def test_angles_on_a_screen(study, pair, degrees):
    assert pooled(study(SCREEN, a=points(pair))).error_deg.median == pytest.approx(degrees)


def test_a_sessions_own_camera_gives_its_angles(study):
    camera = "{matrix = [[800, 0, 800], [0, 800, 600], [0, 0, 1]], distortion = [0, 0, 0, 0]}"
    lens = f"[[sessions]]\nid = 'P1'\ncamera = {camera}"
    assert pooled(study(SCREEN, end=lens, a=points((800, 600, 1600, 600)))).error_deg.median == pytest.approx(
        45
    )


@pytest.mark.parametrize("geometry", ["", SCREEN.replace(", viewing_distance_mm=500", "")])
def test_without_full_geometry_there_is_coordinate_error_only(study, geometry):
    result = gazerange.compare(study(geometry, a=points((0, 0, 3, 4), (0, 0, np.nan, np.nan))))
    figures = result.metrics["evaluation"]["a"].pooled
    assert (figures.error_px.n, figures.error_px.median, figures.error_deg.n) == (1, 5, 0)
    assert fraction(figures.invalid_tracking) == (1, 2)
    assert any("coordinate error only" in line for line in result.limitations)


@pytest.mark.parametrize(
    ("n", "median", "p95"), [(1, 1, 1), (4, 2, 4), (20, 10, 19), (21, 11, 20), (100, 50, 95)]
)
def test_percentiles_are_by_nearest_rank(n, median, p95):
    assert dict(percentiles(np.arange(n, 0, -1.0))) == {"n": n, "median": median, "p95": p95}


def test_outcomes_are_never_merged(study):
    words = [
        "Correct",
        "correct_target",
        "correct",
        "wrong target",
        "abstained",
        "fallback_no_route",
        "invalid",
    ]
    figures = pooled(study(a={"outcome": words}))
    rates = figures.correct, figures.wrong, figures.abstained, figures.invalid_tracking
    assert list(map(fraction, rates)) == [(3, 6), (1, 6), (2, 6), (1, 7)]


def test_outcomes_follow_from_target_and_choice(study):
    figures = pooled(study(a={"target": ["A", "A", "A", "none", ""], "selected": ["a", "B", "", "", "B"]}))
    rates = figures.correct, figures.wrong, figures.abstained, figures.correct_without_target
    assert list(map(fraction, rates)) == [(2, 5), (2, 5), (1, 5), (1, 5)]


def test_drift_and_reacquisition(study):
    errors = [np.nan, 1, 3, np.nan, np.nan, 10, 20, np.nan]
    table = points(*((0, 0, error, 0) for error in errors)) | {
        "time_s": [100, 101, 102, 103, 104, 110.5, 112, 113]
    }
    figures = pooled(study("block_s = 10\n", a=table))
    assert [(block.start_s, block.points, block.mean_error_px) for block in figures.drift] == [
        (0, 2, 2),
        (10, 2, 15),
    ]
    assert (figures.reacquisition_s.n, figures.reacquisition_s.median, figures.never_reacquired) == (
        1,
        7.5,
        1,
    )


@pytest.mark.parametrize(
    ("top", "seconds", "per_hour"), [("", 299, None), ("", 450, 12), ("minimum_exposure_s = 60\n", 45, 120)]
)
def test_an_hourly_rate_needs_enough_exposure(study, top, seconds, per_hour):
    table = {"outcome": "correct", "exposure_s": seconds, "false_activations": [1, 2]}
    found = pooled(study(top, a=table)).false_activations
    assert (found.count, found.exposure_s, found.per_hour) == pytest.approx((3, 2 * seconds, per_hour))


def test_a_row_may_log_exposure_alone(study):
    table = points((0, 0, 3, 4), [np.nan] * 4) | {
        "exposure_s": [np.nan, 1800],
        "false_activations": [np.nan, 2],
    }
    figures = pooled(study(a=table))
    assert (fraction(figures.invalid_tracking), figures.false_activations.per_hour) == ((0, 1), 4)


def test_costs_stay_with_their_host(study):
    table = {
        "outcome": "correct",
        "latency_ms": [10, 20, 90],
        "cpu_percent": [40, 60, 5],
        "memory_mb": [1, 2, 3],
    }
    costs = gazerange.compare(study(a=table | {"host": ["laptop", "laptop", "server"]})).costs
    found = [(cost.host, cost.latency_ms.p95, cost.cpu_percent, cost.peak_memory_mb) for cost in costs]
    assert found == [("laptop", 20, 50, 2), ("server", 90, 5, 3)]
    with pytest.raises(InputError, match="host"):
        gazerange.compare(study(a=table))


def people(correct_of_ten):
    return {
        "participant": [f"P{n}" for n in range(len(correct_of_ten)) for _ in range(10)],
        "outcome": [
            "correct" if trial < count else "wrong" for count in correct_of_ten for trial in range(10)
        ],
    }


@pytest.mark.parametrize(
    ("ours", "theirs", "mean", "verdict"),
    [
        ([3, 5, 9, 4, 10, 7], [1, 4, 7, 2, 9, 3], 0.2, "higher"),
        ([1, 4, 7, 2, 9, 3], [3, 5, 9, 4, 10, 7], -0.2, "lower"),
        ([3, 5, 9, 4, 10, 7], [6, 4, 7, 5, 9, 7], 0, "no clear difference"),
        ([10] * 9, [0] * 4, 1, "inconclusive"),
    ],
)
def test_differences_are_paired_by_participant(study, ours, theirs, mean, verdict):
    result = gazerange.compare(study(a=people(ours), b=people(theirs)))
    gap = result.differences[0]
    assert (gap.metric, gap.units.participants, gap.verdict) == ("correct", len(theirs), verdict)
    assert gap.mean == pytest.approx(mean)
    assert (gap.interval is None) == (verdict == "inconclusive")
    assert fraction(result.metrics["evaluation"]["b"].participants["P1"].correct) == (theirs[1], 10)


SIDES = {"outcome": "correct", "split": ["development", "evaluation"]}
TWO = {"outcome": "correct", "participant": ["P1", "P2"]}


@pytest.mark.parametrize(
    ("table", "top", "cause"),
    [
        (
            SIDES | {"participant": ["P1", "p1"], "session": ["s1", "s2"]},
            "",
            "participant 'P1' is on both sides",
        ),
        (SIDES | TWO | {"device": "neon"}, "", "device 'neon' is on both sides"),
        (TWO | {"device": "neon"}, "development = 'P1'\n", "device 'neon' is on both sides"),
        (SIDES | {"session": "s1"}, "", "session 's1' is on both sides"),
        (SIDES | TWO, "development = 'P2'\n", "participant 'P2' is on both sides"),
        (
            SIDES | TWO,
            "sessions = [{id = 'P1', split = 'evaluation'}]\n",
            "participant 'P1' is on both sides",
        ),
        (TWO | {"session": "s1"}, "", "'s1' is shared by the participants P1 and P2"),
        (TWO, "development = 'P3'\n", "no participant 'P3'"),
        (TWO, "sessions = [{id = 'P3'}]\n", "no candidate has the session 'P3'"),
        (
            {"outcome": "correct", "role": ["calibration", ""], "point": 4},
            "",
            "both calibration and validation",
        ),
        (
            points((5, 5, 0, 0), (5, 5, 1, 1)) | {"role": ["Calibration", "validation"]},
            "",
            "both calibration and validation",
        ),
        ({"outcome": ["corect"]}, "", "Did you mean 'correct'"),
        ({"outcome": ["correct", ""]}, "", "no outcome"),
        ({"outcome": ["correct"], "false_activations": 1}, "", "exposure_s"),
        (TWO | {"participant": ["P1", "Total"]}, "", "sums up the others"),
        ({"gaze_x": [1]}, "", "needs `outcome`"),
    ],
)
def test_each_guard_has_a_case_that_fails(study, tmp_path, table, top, cause):
    with pytest.raises(InputError, match=cause):
        gazerange.compare(study(top, a=table))
    assert not (tmp_path / "study-report").exists()


def test_a_leak_between_two_candidates_tables_is_found(study):
    tables = {
        name: {"outcome": ["correct"], "session": name, "split": side}
        for name, side in zip("ab", SIDES["split"], strict=True)
    }
    with pytest.raises(InputError, match="participant 'P1' is on both sides"):
        gazerange.compare(study(**tables))


def test_calibration_points_are_not_scored(study):
    table = points((5, 5, 5, 5), (9, 9, 9, 12)) | {"role": ["calibration", "validation"]}
    assert dict(pooled(study(a=table)).error_px) == {"n": 1, "median": 3, "p95": 3}


@pytest.mark.parametrize(
    "revision", ["latest", "main", "HEAD", "v1.2", "refs/heads/abcdef1", "mediapipe>=0.10"]
)
def test_a_moving_ref_is_refused(study, revision):
    with pytest.raises(InputError, match="moving ref"):
        gazerange.compare(study(each=PROVENANCE.replace("0123abc", revision), a=TWO))


@pytest.mark.parametrize("key", ["limitations", "non_claims", "revision", "licence", "date"])
def test_an_incomplete_study_is_refused(study, key):
    path = study(a=TWO)
    path.write_text(path.read_text().replace(f"{key} =", "# "))
    with pytest.raises(InputError, match=key):
        gazerange.compare(path)


def test_a_threshold_is_chosen_on_development_data_alone_and_then_frozen(study):
    # The evaluation side would prefer no threshold at all.
    table = {
        "participant": ["P1"] * 3 + ["P2"] * 4,
        "outcome": ["wrong", "correct", "correct", "correct", "correct", "correct", "correct"],
        "score": [0.3, 0.6, 0.9, 0.3, 0.3, 0.3, 0.6],
    }
    sweep = PROVENANCE + "thresholds = [0.1, 0.5, 0.8]\n"
    result = gazerange.compare(study("development = ['P1']\n", each=sweep, a=table))
    assert result.tuning[0].frozen_at == 0.5
    assert fraction(result.metrics["evaluation"]["a"].pooled.abstained) == (3, 4)
    assert "Nothing was tuned" in gazerange.compare(study(a=table)).protocol.tuning
    with pytest.raises(InputError, match="development data only"):
        gazerange.compare(study(each=sweep, a=table))


def test_the_report_is_in_order_and_holds_no_names(study, tmp_path, browser):
    table = TWO | {"participant": ["Maria Okafor", "김민지"], "device": "maria-phone", "landmarks": "0.31337"}
    head = HEAD.replace("One room.", "Maria Okafor blinked, and 김민지는 <b>left</b>.")
    done = gazerange_command("compare", study(head=head, a=table, b=table), "--json")
    saved = (tmp_path / "study-report" / "comparison.json").read_text(encoding="utf-8")
    assert json.loads(done.stdout) == json.loads(saved)
    page = browser.new_page()
    page.goto((tmp_path / "study-report" / "comparison.html").as_uri())
    titles = [title.partition(" ")[2] for title in page.locator("h2").all_inner_texts()]
    assert titles[:5] == ["Question", "Candidates", "Sessions", "Metrics", "Negative and null results"]
    assert titles[5:] == ["Limitations", "Protocol", "Non-claims"]
    assert "participant A blinked, and participant B는 <b>left</b>." in page.inner_text("body")
    for secret in ("maria", "okafor", "김민지", "31337", tmp_path.name):
        assert secret not in (saved + page.content()).lower()
    assert "participant A,Maria Okafor" in (tmp_path / "study-key.csv").read_text(encoding="utf-8")
    page.close()


def test_any_spelling_of_a_name_is_replaced_and_ids_stay(study, tmp_path):
    table = {"participant": ["Anna Smith", "Zoë Müller", "P7"], "outcome": ["correct"] * 3}
    head = HEAD.replace("One room.", "Anna blinked, MUELLER left, and P7 stayed.")
    result = gazerange.compare(study(head=head, smith_tracker=table))
    assert result.limitations[0] == "participant A blinked, participant B left, and P7 stayed."
    assert {session.participant for session in result.sessions} == {"participant A", "participant B", "P7"}
    for path in (tmp_path / "study-report").iterdir():
        assert "smith" not in path.read_text("utf-8").lower()


@pytest.mark.parametrize("name", ["out/comparison.html", "out/comparison.json", "study-key.csv"])
def test_a_users_file_is_not_written_over(study, tmp_path, name):
    (tmp_path / "out").mkdir()
    (tmp_path / name).write_text("{}")
    with pytest.raises(InputError, match="not replaced"):
        gazerange.compare(study(a=TWO), tmp_path / "out")
    assert (tmp_path / name).read_text() == "{}"
