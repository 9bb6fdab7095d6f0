import shutil

import numpy as np
import pytest

from gazerange.recordings.neon_native import SCENE
from gazerange.recordings.video_writer import write_video
from recordings.layouts import WRITERS
from support import FRAME_NS, START_NS, make_recording, writable_copy


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    points = [(100 + i, 50 + 2 * i) for i in range(40)]
    return make_recording(
        tmp_path_factory.mktemp("cloud"), points, fixations=[(0, 9), (12, 39)], not_worn=[3]
    )


@pytest.fixture
def cloud(original, tmp_path):
    """A Cloud export of 40 frames, to be spoilt."""
    return writable_copy(original, tmp_path / "study" / "walk")


@pytest.fixture
def make(original, tmp_path):
    def make(format_name):
        shutil.copy(original / "scene.mp4", tmp_path / WRITERS[format_name](tmp_path))
        return tmp_path

    return make


@pytest.fixture
def parts(tmp_path):
    """Parts 1, 2 and 10, of four frames each. Gaze x and the pictures' brightness tell the part."""
    for number in (1, 2, 10):
        times_ns = START_NS + number * 10**9 + np.arange(4) * FRAME_NS
        write_video(
            tmp_path / f"{SCENE} ps{number}.mp4", [np.full((48, 64, 3), 20 * number, np.uint8)] * 4, times_ns
        )
        np.append(times_ns, times_ns[-1] + FRAME_NS).tofile(tmp_path / f"{SCENE} ps{number}.time")
        times_ns.tofile(tmp_path / f"gaze ps{number}.time")
        np.full((4, 2), number, "<f4").tofile(tmp_path / f"gaze ps{number}.raw")
        np.array([255, 0, 255, 255], "u1").tofile(tmp_path / f"worn ps{number}.raw")
    return tmp_path
