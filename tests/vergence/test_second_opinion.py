import numpy as np
import pandas as pd
import pytest

from gazerange.scenes.scene import Scene
from gazerange.vergence.estimates import with_vergence

APART = {"near": 5.0, "middle": 0.0, "far": -3.0}


def wearer(labels, centres_deg=APART, spread_deg=0.4, seed=0):
    """Five frames for each fixation."""
    rng = np.random.default_rng(seed)
    angles = np.array([centres_deg[label] for label in labels]) + rng.normal(0, spread_deg, len(labels))
    return pd.DataFrame(
        {
            "vergence_deg": angles.repeat(5) + rng.normal(0, 0.2, 5 * len(labels)),
            "auto": np.repeat(labels, 5),
            "fixation_id": pd.array(np.arange(len(labels)).repeat(5), "Int64"),
            "confident": True,
            "distance_m": np.nan,
        }
    )


def scene_with(labels=None):
    labels = labels or {name: {} for name in APART}
    return Scene(rule="fixed", distance=next(iter(labels)), labels=labels)


def opinion(table, labels=None):
    tables, fit = with_vergence({"only": table}, scene_with(labels))
    return tables["only"][["vergence_label", "vergence_confidence"]], fit


def test_frames_with_no_object_or_fixation_get_a_label():
    table = wearer(["near", "middle", "far"] * 20)
    truth = table["auto"].copy()
    table.loc[:59, ["auto", "confident"]] = "", False
    table.loc[:29, "fixation_id"] = pd.NA
    said, fit = opinion(table)
    assert (said["vergence_label"] == truth).mean() > 0.98
    assert said["vergence_confidence"].dropna().between(0.75, 1).all()
    assert (fit.classes, fit.fixations) == (["near", "middle", "far"], 48)


def test_a_wrong_picture_label_is_contradicted_and_does_not_shape_its_own_answer():
    table = wearer(["near", "middle", "far"] * 20, spread_deg=0.8)
    before, _ = opinion(table)
    table.loc[:4, "auto"] = "far"
    after, _ = opinion(table)
    assert set(after["vergence_label"][:5]) == {"near"}
    pd.testing.assert_frame_equal(before[:5], after[:5])


@pytest.mark.parametrize("labels", [["near"] * 5 + ["far"] * 2, ["near", "middle", "far"] * 15])
def test_noise_almost_never_speaks(labels):
    flat = dict.fromkeys(APART, 0.0)
    spoke = sum(bool(opinion(wearer(labels, flat, 1.0, seed))[1].classes) for seed in range(100))
    assert spoke <= 1


def test_the_wrong_physical_order_is_refused():
    said, fit = opinion(wearer(["near", "far"] * 20, {"near": -3, "far": 3}))
    assert fit.classes == []
    assert set(said["vergence_label"]) == {""}


def test_only_near_is_named_where_middle_and_far_overlap():
    said, fit = opinion(wearer(["near", "middle", "far"] * 60, {"near": 6, "middle": 0.2, "far": 0}, 1.0))
    assert set(said["vergence_label"]) == {"near", ""}
    assert "middle, far" in fit.note


def test_a_distance_that_the_pictures_never_showed_is_not_forced_into_another():
    table = wearer(["middle"] + ["near", "far"] * 20)
    table.loc[:4, ["auto", "confident"]] = "", False
    assert set(opinion(table)[0]["vergence_label"][:5]) == {""}


def test_recordings_of_one_distance_each_are_pooled():
    opinions, _ = with_vergence({label: wearer([label] * 8) for label in ("near", "far")}, scene_with())
    assert {name: set(said["vergence_label"]) for name, said in opinions.items()} == {
        "near": {"near"},
        "far": {"far"},
    }


@pytest.mark.parametrize(
    ("change", "note"),
    [
        ({"vergence_deg": np.nan}, "no eye states"),
        ({"confident": False}, "needs 5"),
        ({"auto": "far"}, "two"),
    ],
)
def test_nothing_to_learn_from_is_explained(change, note):
    said, fit = opinion(wearer(["near", "far"] * 5).assign(**change))
    assert note in fit.note
    assert said["vergence_confidence"].isna().all()


def test_phone_and_trees_are_told_apart_on_held_out_fixations(window):
    said, fit = opinion(window)
    assert (fit.classes, fit.held_out_correct, fit.fixations) == (["near", "far"], 7, 7)
    assert (said["vergence_label"] == window["auto"])[window["confident"]].mean() > 0.95


def test_labels_with_bins_are_distances_and_other_labels_are_left_alone():
    centres_deg = {"face": 5, "reading": 9, "reach": 5, "room": 1, "beyond": -3}
    table = wearer(list(centres_deg) * 10, centres_deg)
    labels = {name: {} for name in centres_deg}
    said, fit = opinion(table, labels)
    assert set(said["vergence_label"]) == {""} and "under_m" in fit.note
    labels |= {"reading": {"under_m": 0.4}, "reach": {"under_m": 1}, "room": {"under_m": 4}}
    said, fit = opinion(table, labels)
    assert said["vergence_label"].tolist() == table["auto"].replace("face", "").tolist()


@pytest.mark.parametrize(("last", "said"), [({}, "far"), ({"under_m": 2}, "")])
def test_an_angle_far_below_the_last_label_is_named_only_if_that_label_has_no_end(last, said):
    table = wearer(["near", "far"] * 20)
    table.loc[:4, ["auto", "confident", "vergence_deg"]] = "", False, -9
    assert opinion(table, {"near": {"under_m": 0.5}, "far": last})[0]["vergence_label"][0] == said
