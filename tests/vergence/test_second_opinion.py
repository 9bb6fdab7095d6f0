import numpy as np
import pandas as pd
import pytest

from gazerange.recordings.discovery import open_recording
from gazerange.times import containing_interval, nearest_sample
from gazerange.vergence.second_opinion import frame_vergence_deg, second_opinion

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
        }
    )


def opinion(table):
    opinions, fit = second_opinion({"only": table})
    return opinions["only"], fit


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
    opinions, _ = second_opinion({label: wearer([label] * 8) for label in ("near", "far")})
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


@pytest.mark.parametrize("layout", ["cloud", "native"])
def test_phone_and_trees_are_told_apart_on_held_out_fixations(samples, layout):
    recording = open_recording(samples / "window" / layout)
    fixations = open_recording(samples / "window/cloud").fixations
    truth = pd.read_csv(samples / "window/truth.csv")
    times = recording.frame_times_ns
    labels = np.append(truth["label"], "skip")[nearest_sample(times, truth["timestamp"], 10**6)]
    fixation = pd.Series(
        containing_interval(times, fixations["start_ns"], fixations["end_ns"]), dtype="Int64"
    )
    table = pd.DataFrame({"vergence_deg": frame_vergence_deg(recording), "auto": labels})
    table = table.assign(fixation_id=fixation.where(fixation >= 0), confident=labels != "skip")
    said, fit = opinion(table)
    assert (fit.classes, fit.held_out_correct, fit.fixations) == (["near", "far"], 7, 7)
    assert (said["vergence_label"] == labels)[table["confident"]].mean() > 0.95
