import shutil

import numpy as np
import pytest

from benchmarks.made_up_run import add_recording, new_run
from gazerange.runs.run import Run
from gazerange.runs.taught import taught_fixations, taught_frames
from gazerange.scenes.scene import Scene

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
