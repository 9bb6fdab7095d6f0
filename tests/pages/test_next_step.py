import shlex
import sys
from pathlib import PureWindowsPath

import pytest

import gazerange
from gazerange.scenes.editing import SceneFile
from gazerange_annotate.next_step import label_command, label_refusal, quoted
from support import make_recording

MUG = '[objects.mug]\ndistance = "near"\n'
REFUSED = {
    "needs an [objects.NAME] table": "",
    "cannot be found": MUG,
    "cannot find 'mug'": f'detector = "detr-resnet-50"\n{MUG}phrases = ["mug"]',
    "gone": MUG + 'examples = [{recording = "gone", frame = 0, point = [1, 1]}]',
    "frame 3": MUG + 'examples = [{recording = "p1", frame = 3, point = [1, 1]}]',
    "320x240": MUG + 'examples = [{recording = "p1", frame = 0, point = [320, 1]}]',
    "absent.csv": 'codes = "absent.csv"',
}


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    return make_recording(tmp_path_factory.mktemp("study") / "p1", [(160, 120)] * 3)


@pytest.mark.parametrize(("cause", "text"), REFUSED.items(), ids=REFUSED)
def test_what_label_refuses_is_foreseen(recording, tmp_path, cause, text):
    scene = recording.parent / "scene.toml"
    scene.write_text(text)
    assert cause in label_refusal(SceneFile(scene))
    with pytest.raises(gazerange.InputError) as refusal:
        gazerange.label(recording, scene, tmp_path / "run")
    assert cause in str(refusal.value)


def test_a_usable_scene_is_not_refused(recording):
    scene = recording.parent / "scene.toml"
    scene.write_text(MUG + 'examples = [{recording = "p1", frame = 2, box = [0, 0, 320, 240]}]')
    assert label_refusal(SceneFile(scene)) == ""


@pytest.mark.skipif(sys.platform == "win32", reason="shlex reads a POSIX shell's quotes")
def test_the_command_keeps_odd_names_whole_and_its_run_out_of_recordings(recording):
    study, scene = recording.parent / "Anna's $tudy; 2", recording / "my lab.toml"
    assert shlex.split(label_command([study, recording], scene))[2:] == [
        *map(str, [study, recording, "--scene", scene, "--out", recording.parent / "my lab-run"])
    ]


def test_quotes_on_windows():
    paths = [r"D:\study", r"C:\R&D\Anna's", r"\\server\our lab"]
    expected = ["D:/study", '"C:/R&D/Anna\'s"', '"//server/our lab/"']
    assert [quoted(PureWindowsPath(path), "win32") for path in paths] == expected
