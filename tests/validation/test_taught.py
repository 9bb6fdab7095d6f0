import shutil

import numpy as np
import pytest

import gazerange
from benchmarks.made_up_run import add_recording, new_run
from gazerange.reports.saved_results import OutOfDate, saved_validations
from gazerange.runs.manual import manual_path, write_fixation_choices
from gazerange.runs.run import Run
from gazerange.runs.taught import taught_fixations, taught_frames
from gazerange.scenes.scene import Scene
from gazerange.validation.display import validation_notes, validation_tables

SPANS = [(0, 2), (4, 6), (7, 9), (10, 11)]


@pytest.fixture
def run(tmp_path):
    """Taught on a copy of `first`: a code in fixation 1, an example in 3, and one between fixations."""
    source = tmp_path / "study" / "a copy"
    scene = Scene(
        codes=[{"recording": source, "frame": 1, "x": 5, "y": 5, "label": "near"}],
        objects={
            "cup": {"distance": "near", "examples": [{"recording": source, "frame": 9, "point": (5, 5)}]}
        },
        counter_examples=[{"recording": source, "frame": 3, "point": (5, 5)}],
    )
    run = new_run(tmp_path / "study" / "run", scene=scene, examples_sha256={source: "first"})
    for name in ("first", "second"):
        add_recording(run, name, ["near"] * 12, SPANS, sha256={"scene.mp4": name})
    return run


def test_taught_fixations_are_known_by_their_video_wherever_the_study_goes(run, tmp_path):
    moved = Run.open(shutil.move(tmp_path / "study", tmp_path / "moved") / "run")
    assert taught_fixations(moved, "first") == {1, 3}
    assert np.flatnonzero(taught_frames(moved, "first")).tolist() == [0, 1, 2, 3, 7, 8, 9]
    assert taught_fixations(moved, "second") == set()


def test_what_was_taught_is_skipped_and_its_recordings_are_reported_apart(run):
    for name in run.recordings:
        choices = {1: "near", 2: "far", 3: "near", 4: "near"}
        write_fixation_choices(manual_path(run, "ann", name), choices, run.fixation_labels(name))
    result = gazerange.validate(run)
    first, second = result.recordings.values()
    assert (first.taught, first.units, first.majority.correct, first.majority.frames) == (True, 2, 2, 5)
    assert dict(first.skipped_frames) == {"taught": 6, "outside_task": 0, "unlabelled": 1}
    assert (second.taught, second.majority.correct, second.majority.frames) == (False, 8, 11)
    assert [side.majority.pooled.frames for side in (result.taught, result.untaught)] == [5, 11]
    assert ["Taught on", "1", "40.0% (2/5)", "40.0% (2/5)"] in [
        row for table in validation_tables(result) for row in table.rows
    ]
    assert next(validation_notes(result)).startswith("Skipped 6 frames")


def test_a_reference_skips_the_same_frames_for_labels_and_for_metres(run, tmp_path):
    truth = tmp_path / "first.csv"
    truth.write_text("frame_index,label,distance_m\n" + "".join(f"{n},near,1\n" for n in range(12)))
    first = gazerange.validate(run, truth).recordings["first"]
    assert (first.skipped_frames.taught, first.majority.frames) == (7, 5)
    assert first.distance.by_label["near"].frames == 5


def test_a_new_code_outdates_a_validation_though_no_label_changed(run, tmp_path):
    (truth := tmp_path / "first.csv").write_text("frame_index,label\n5,near\n")
    gazerange.validate(run, truth)
    assert saved_validations(run)
    codes = run.manifest.scene.coded
    codes.append(codes[0].model_copy(update={"frame": 5}))
    with pytest.raises(OutOfDate):
        saved_validations(run)
