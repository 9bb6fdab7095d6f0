import numpy as np
import pandas as pd
import pytest

import gazerange
from gazerange.scenes.scene import Scene
from gazerange.synthetic.eye_study import BINS, EYE_SPACING_MM, planted_wearers, write_task
from gazerange.vergence.estimates import with_vergence

SCENE = Scene(rule="fixed", distance="near", labels=BINS)
DESK = [0.25, 1.0, 2.5] * 20


def looks(dioptres, offset_deg=-4.0, gain=3.0, spread_deg=0.3, seed=0):
    """Three frames for each fixation."""
    dioptres = np.array(dioptres, float)
    noise_deg = np.random.default_rng(seed).normal(0, spread_deg, len(dioptres))
    table = pd.DataFrame(
        {"vergence_deg": offset_deg + gain * dioptres + noise_deg, "distance_m": 1 / dioptres}
    )
    table = table.assign(fixation_id=table.index.astype("Int64"), auto="", confident=True)
    return table.loc[table.index.repeat(3)].reset_index(drop=True)


def fitted(table):
    tables, fit = with_vergence({"only": table}, SCENE)
    return tables["only"]["vergence_dioptres"], fit.dioptres


def test_planted_dioptres_come_back_for_each_wearer_and_reach_the_report(tmp_path):
    wearers = planted_wearers(3, gains=(0.7, 1.3))
    task = write_task(tmp_path, "varied", wearers, 45, in_metres=True)
    run = gazerange.label(task.recordings, task.scene, tmp_path / "run")
    report = gazerange.report(run).path.read_text("utf-8").split("Dioptres from vergence")[1]
    for wearer, (name, entry) in zip(wearers, run.recordings.items(), strict=True):
        frames, fixations, fit = run.frame_labels(name), run.fixation_labels(name), entry.vergence.dioptres
        for table in (frames, fixations):
            error = table["vergence_dioptres"] - 1 / table["distance_m"]
            assert error.abs().mean() < 0.3
            assert error.groupby(table["distance_m"]).mean().abs().max() < 0.15
        assert fit.held_out_error_dioptres == pytest.approx(error.abs().mean(), abs=0.03)
        assert fit.offset_deg == pytest.approx(wearer.bias_deg, abs=0.5)
        true_gain = wearer.gain * np.degrees(EYE_SPACING_MM / 1000)
        assert fit.gain_deg_per_dioptre == pytest.approx(true_gain, rel=0.15)
        blinks = frames["reason"] == "blink"
        assert blinks.any() and frames["vergence_dioptres"][blinks].isna().all()
        assert frames["vergence_dioptres"][~blinks].notna().mean() > 0.99
        assert f"<td>{fit.held_out_error_dioptres:.2f}</td>" in report.split("</table>")[0]


def test_held_out_phone_and_tree_fixations_are_two_dioptres_apart(window):
    dioptres, fit = fitted(window)
    by_fixation = dioptres.groupby([window["auto"], window["fixation_id"]]).median()
    assert fit.fixations == 7
    assert by_fixation["near"].min() - by_fixation["far"].max() >= 2


def test_a_fixations_own_metres_do_not_shape_its_dioptres():
    table = looks([0.2, 0.3, 1.0, 2.0, 2.5, 3.0, 3.5], spread_deg=0.15)
    before, _ = fitted(table)
    table.loc[6:8, "distance_m"] = 1 / 1.6
    after, _ = fitted(table)
    assert before[6:9].notna().all() and before[6:9].equals(after[6:9])
    assert not before.equals(after)


def test_some_wrong_metres_do_not_tilt_the_line():
    table = looks(DESK * 20)
    table.loc[table["fixation_id"] % 25 == 0, "distance_m"] = 0.15
    _, fit = fitted(table)
    assert fit.used
    assert (fit.offset_deg, fit.gain_deg_per_dioptre) == pytest.approx((-4, 3), abs=0.1)


def test_frames_without_metres_get_dioptres_up_to_a_limit():
    unknown = looks([1.7, 4.5, 5.0, -0.5, -2.5], spread_deg=0).assign(distance_m=np.nan, fixation_id=pd.NA)
    dioptres, _ = fitted(pd.concat([unknown, looks(DESK, spread_deg=0)], ignore_index=True))
    assert dioptres[:15:3].tolist() == pytest.approx([1.7, 4.5, np.nan, 0, np.nan], nan_ok=True)


@pytest.mark.parametrize(
    ("table", "note"),
    [
        (looks([0.25, 2.5] * 2), "needs 5"),
        (looks(DESK).assign(confident=False), "needs 5"),
        (looks(DESK).assign(distance_m=np.nan), "have a `distance_m`"),
        (looks([0.1, 0.5, 1.0] * 20), "1 D nearer"),
        (looks([0.25] * 40 + [2.5]), "1 D nearer"),
        (looks(DESK, gain=-3), "does not clearly rise"),
        (looks(DESK, gain=0, spread_deg=0), "does not clearly rise"),
        (looks(DESK, spread_deg=2.5), "error is over 0.50 D"),
        (looks([0.25, 1.25] * 30, spread_deg=1.3), "error is over 0.25 D"),
    ],
)
def test_it_abstains_and_says_why(table, note):
    dioptres, fit = fitted(table)
    assert dioptres.isna().all() and not fit.used
    assert note in fit.note


def test_noise_almost_never_gives_dioptres():
    assert sum(fitted(looks([2.9] * 5 + [0.05] * 2, gain=0, seed=seed))[1].used for seed in range(50)) == 0


def test_a_recording_in_which_the_glasses_sat_differently_gets_none():
    tables, fit = with_vergence({"usual": looks(DESK * 3), "slipped": looks(DESK[:15], offset_deg=0)}, SCENE)
    assert tables["usual"]["vergence_dioptres"].notna().all()
    assert tables["slipped"]["vergence_dioptres"].isna().all()
    assert "1 of the recordings" in fit.dioptres.note
