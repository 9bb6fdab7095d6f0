import shutil

import pytest

import gazerange
from gazerange.runs.run import Run
from gazerange.scenes.scene import Scene
from support import make_recording

LABELS = {"face": {"meaning": "Anna's partner"}, "toy & <box>": {}, "=hands": {}}
AUTO = ["face"] * 3 + [""] + ["toy & <box>"] * 2 + ["=hands"] + ["face"] * 3


@pytest.fixture(scope="package")
def study(tmp_path_factory):
    """Two recordings of ten frames, 33.3 ms apart. The second has the first's labels backwards."""
    folder = tmp_path_factory.mktemp("study")
    for name, wearer in (("walk", "Anna Smith"), ("P02", "P02")):
        make_recording(folder / "data" / name, [(5, 5)] * 10, fixations=[(0, 2), (4, 9)], wearer=wearer)
    (folder / "data" / "P02" / "info.json").write_text('{"wearer_name": "P02", "recording_id": "abc"}')
    run = gazerange.label(
        folder / "data", Scene(rule="fixed", labels=LABELS, distance="face"), folder / "run"
    )
    for name, auto in (("walk", AUTO), ("P02", AUTO[::-1])):
        objects = ["mum" if label == "face" else "" for label in auto]
        frames = run.frame_labels(name).assign(auto=auto, final=auto, object=objects, final_object=objects)
        run.write_tables(name, frames, run.fixation_labels(name))
    return folder


@pytest.fixture
def run(study, tmp_path):
    return Run.open(shutil.copytree(study, tmp_path / "study") / "run")
