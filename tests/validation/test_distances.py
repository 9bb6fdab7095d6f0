import numpy as np
import pytest

import gazerange
from benchmarks.made_up_run import add_recording, new_run
from gazerange import InputError
from gazerange.validation.display import validation_tables


@pytest.fixture
def run(tmp_path):
    metres = [0.5, 1.0, 1.0, np.nan, 2.0, 9.0]
    auto = ["near", "near", "far", "", "far", "far"]
    add_recording(run := new_run(tmp_path / "run"), "P1", auto, columns={"distance_m": metres})
    return run


def validated(run, header, rows):
    truth = run.folder.parent / "truth.csv"
    truth.write_text(f"frame_index,{header}\n" + "".join(f"{n},{row}\n" for n, row in enumerate(rows)))
    return gazerange.validate(run, truth)


@pytest.mark.parametrize(
    ("header", "label", "labelled"),
    [("label,distance_m", "near,", 6), ("Distance (m)", "", 0), ("label,distance_m", "sofa,", 0)],
)
def test_metres_are_scored_with_labels_without_and_beside_another_scenes(run, header, label, labelled):
    result = validated(run, header, [f"{label}{metres}" for metres in (0.5, 0.8, 2, 3, 4, 0)])
    score = result.summary.distance
    assert score == result.recordings["P1"].distance
    assert (score.estimated.numerator, score.estimated.denominator) == (4, 5)
    assert (score.median_relative_error, score.within_25_percent.rate) == (0.375, 0.5)
    assert (score.median_error_dioptres, score.mean_error_dioptres) == pytest.approx((0.25, 0.25))
    means = {label: (own.frames, own.mean_m) for label, own in score.by_label.items()}
    assert means == {"near": (2, 0.65), "far": (2, 3), "unassigned": (1, 3)}
    assert result.summary.majority.pooled.frames == labelled
    *of_labels, errors, within = validation_tables(result)
    assert bool(of_labels) == bool(labelled)
    assert errors.rows == [["P1", "80.0% (4/5)", "37.5%", "50.0%", "0.25"]]
    assert within.rows[1] == ["far", "2", "3.00", "3.00", "2.10", "3.90"]


@pytest.mark.parametrize(
    ("rows", "cause"), [(["near,-1"], "not a distance"), (["near,1", "naer,1"], "'naer' in column")]
)
def test_a_slip_in_a_table_of_distances_is_refused(run, rows, cause):
    with pytest.raises(InputError, match=cause):
        validated(run, "label,distance_m", rows)
