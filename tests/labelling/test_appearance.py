"""Learning from codes, examples and phrases, with real models on photographs."""

import subprocess
import sys

import cv2
import numpy as np
import pytest
import skimage.data

import gazerange
from gazerange.errors import InputError
from gazerange.inference import loaded_models
from gazerange.labelling.replay import evidence_on
from gazerange.models import lock
from support import make_recording

CAT, CUP = (150, 130), (470, 90)
CODES = f"recording,frame,x,y,label\nr,0,{CAT[0]},{CAT[1]},near\nr,0,{CUP[0]},{CUP[1]},far\n"


def side_by_side(*photographs):
    return np.hstack([cv2.resize(photograph, (320, 240)) for photograph in photographs])


PICTURE = side_by_side(skimage.data.chelsea(), skimage.data.coffee())


def looking_at(folder, points, picture=PICTURE):
    """Two frames and one fixation for each point."""
    gaze_px = [point for point in points for _ in range(2)]
    fixations = [(first, first + 1) for first in range(0, len(gaze_px), 2)]
    return make_recording(folder, gaze_px, images=[picture] * len(gaze_px), fixations=fixations)


@pytest.fixture
def label(tmp_path, write):
    looking_at(tmp_path / "r", [CAT, CUP])

    def label(recording, codes=CODES, scene="", **options):
        write("codes.csv", codes)
        scene = write("s.toml", 'codes = "codes.csv"\n' + scene)
        return gazerange.label(tmp_path / recording, scene, tmp_path / "run", **options)

    return label


def passes(run, name):
    return run.entry(name).model_calls.get("matcher", 0)


def test_codes_label_another_recording_and_confidence_falls_on_an_unknown_view(tmp_path, label):
    swapped = side_by_side(skimage.data.coffee(), skimage.data.chelsea())
    looking_at(tmp_path / "swapped", [(CAT[0] + 320, CAT[1]), (CUP[0] - 320, CUP[1])], swapped)
    known = label("swapped").fixation_labels("swapped")
    assert known["auto"].tolist() == ["near", "far"]
    looking_at(tmp_path / "sky", [CAT, CUP], side_by_side(skimage.data.rocket(), skimage.data.rocket()))
    assert label("sky").fixation_labels("sky")["confidence"].max() < 0.5 < 0.8 < known["confidence"].min()


def test_a_new_code_describes_only_itself_and_a_changed_label_needs_no_model(tmp_path, label):
    assert passes(label("r"), "r") > 2
    assert passes(label("r", CODES + "r,1,600,220,none"), "r") == 2  # the whole frame and a close-up
    (tmp_path / "codes.csv").write_text(CODES.replace("near", "middle"))
    script = "import sys, gazerange; gazerange.label(*sys.argv[1:]); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", script, "r", "s.toml", "run"], check=True, cwd=tmp_path)
    assert gazerange.Run.open(tmp_path / "run").fixation_labels("r")["auto"].tolist() == ["middle", "far"]


def test_other_gaze_video_or_model_code_is_never_answered_from_the_cache(tmp_path, label, monkeypatch):
    def labels(**options):
        return label("other", **options).fixation_labels("other")["auto"].tolist()

    looking_at(tmp_path / "other", [CAT])
    assert labels() == ["near"]
    assert labels(gaze_offset_px=np.subtract(CUP, CAT).tolist()) == ["far"]
    assert passes(label("other", gaze_offset_px=(0, 0)), "other") == 0
    looking_at(tmp_path / "other", [CAT], side_by_side(skimage.data.coffee(), skimage.data.coffee()))
    assert labels() == ["far"]
    monkeypatch.setitem(loaded_models.MODEL_CODE_VERSIONS, "matcher", -1)
    assert passes(label("other"), "other") > 0


def test_rerun_uses_the_recorded_models_and_codes_whatever_has_changed(tmp_path, label, monkeypatch):
    run = label("r")
    (tmp_path / "codes.csv").write_text(CODES.replace("near", "middle"))
    monkeypatch.setenv("GAZERANGE_LOCK", str(tmp_path / "models.lock"))
    moved = run.manifest.models["matcher"].model_copy(update={"revision": "0" * 40, "sha256": "0" * 64})
    lock.write_pin(tmp_path / "models.lock", moved)
    assert lock.resolve(moved.name) == moved
    assert gazerange.rerun(run, tmp_path / "again").identical
    assert passes(gazerange.Run.open(tmp_path / "again"), "r") > 0


def test_a_code_may_name_an_object_in_a_table_as_a_spreadsheet_saves_it(label):
    table = "My codes\n\nRecording;Frame;X;Y;Label\nr;0;150,5;130;Tom\n;;;;\nr;0;470;90;NONE\nr;1;1;1;skip\n"
    fixations = label("r", table, '[objects.tom]\ndistance = "middle"').fixation_labels("r")
    assert fixations[["auto", "object"]].to_numpy().tolist() == [["middle", "tom"], ["", ""]]
    assert fixations["confidence"].min() > 0.8


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("r,0,1,1,neer", "line 4: 'neer' is neither a label nor an object. Did you mean 'near'"),
        ("r,,1,1,near", "line 4: a code needs a recording, a frame"),
        ("r,9,1,1,near", "on frame 9, but .* has 4"),
        ("r,0,700,1,near", "outside the 640x240 picture"),
        ("gone,0,1,1,near", "A code of 'near' cannot be used"),
    ],
)
def test_a_wrong_code_is_named(label, row, message):
    with pytest.raises(InputError, match=message):
        label("r", CODES + row)


def test_a_phrase_finds_the_whole_object_and_a_changed_one_asks_the_detector_again(tmp_path, write):
    recording = looking_at(tmp_path / "r", [CAT, CUP])

    def label(phrase):
        scene = f'detector = "detr-resnet-50"\nobjects.it = {{distance = "far", phrases = "{phrase}"}}'
        return gazerange.label(recording, write("s.toml", scene), tmp_path / "run")

    run = label("cat")
    assert run.fixation_labels("r")["auto"].tolist() == ["far", ""]
    # The cat fills the left half, and is outlined even while the gaze is on the cup.
    [cat] = evidence_on(run, "r", [2])[0].detections
    assert cat.box == pytest.approx((0, 0, 320, 240), abs=45)
    assert label("cat").entry("r").model_calls == {}
    assert label("cup").fixation_labels("r")["auto"].tolist() == ["", "far"]
