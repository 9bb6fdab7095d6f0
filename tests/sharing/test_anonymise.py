import json
import logging
from dataclasses import replace

import av
import cv2
import numpy as np
import pandas as pd
import pytest

import gazerange
from gazerange.detections import Detection
from gazerange.errors import GazerangeError, InputError
from gazerange.recordings.cloud_writer import VIDEO_NAME, write_cloud_tables
from gazerange.recordings.discovery import open_recording
from gazerange.recordings.video_writer import write_video
from support import gazerange_command, make_recording

PHONES = {"detector": "detr-resnet-50", "phrases": ["cell phone"]}
BOX = (100, 80, 180, 160)


def detail(image, box):
    """The share of pixels that differ clearly from the one to their left: few, under a mosaic."""
    left, top, right, bottom = box
    return (np.abs(np.diff(image[top:bottom, left:right, 1].astype(int))) > 12).mean()


def noise(count, seed=0):
    grey = np.random.default_rng(seed).integers(0, 256, (240, 320, 1), np.uint8)
    return [np.repeat(grey, 3, axis=2) for _ in range(count)]


def recording_of(folder, images, **options):
    return make_recording(folder, [(10, 10)] * len(images), images=images, **options)


class RedCornerDetector:
    """Sees a phone in BOX wherever the picture's corner is red."""

    def __init__(self):
        self.calls, self.stop_at = 0, None

    def detect(self, image, phrases, **options):
        self.calls += 1
        if self.calls == self.stop_at:
            raise KeyboardInterrupt
        red, green, _ = image[4:12, 4:12].mean(axis=(0, 1))
        return [Detection("cell phone", 0.9, BOX)] if red - green > 100 else []


@pytest.fixture
def detector(monkeypatch):
    stand_in = RedCornerDetector()
    monkeypatch.setattr("gazerange.sharing.search._detector", lambda pin: stand_in)
    return stand_in


def test_every_frame_is_searched_and_one_sighting_is_held_across_chunks(tmp_path, detector):
    images = [np.full((240, 320, 3), 100, np.uint8)] * 3 + noise(37)
    images[31][:16, :16] = (255, 0, 0)
    original = recording_of(
        tmp_path / "walk", images, fixations=[(3, 9)], blinks=[5], events={"task.start": 4}
    )

    copy = gazerange.anonymise(original, tmp_path / "out", **PHONES).recordings["walk"]

    before, after = open_recording(original), open_recording(copy.folder)
    covered = [index for index, image in after.video.frames(range(3, 40)) if detail(image, BOX) < 0.1]
    assert covered == list(range(26, 37))
    assert detail(after.video.frame(31), (220, 20, 300, 200)) > 0.7
    assert (detector.calls, copy.frames, copy.frames_covered, copy.frames_with) == (
        37,
        40,
        11,
        {"cell phone": 1},
    )
    np.testing.assert_array_equal(after.frame_times_ns, before.frame_times_ns)
    for table in ("gaze", "fixations", "events"):
        pd.testing.assert_frame_equal(getattr(after, table), getattr(before, table))
    assert cv2.imread(str(copy.contact_sheets[0])).shape[1] > 2000


def test_names_ids_audio_and_other_files_are_left_out(tmp_path, detector):
    original = recording_of(tmp_path / "walk_Anna-Smith", noise(3), events={"Anna sits": 1})
    (original / "info.json").write_text(
        json.dumps({"wearer_name": "Anna Smith", "android_device_id": "f00dface"})
    )
    (original / "template.csv").write_text("Anna Smith")
    (original / VIDEO_NAME).rename(original / "eye0.mp4")
    with av.open(original / "eye0.mp4") as silent, av.open(original / VIDEO_NAME, "w") as loud:
        loud.metadata["comment"] = "Anna Smith"
        picture, sound = (
            loud.add_stream_from_template(silent.streams.video[0]),
            loud.add_stream("aac", rate=8000),
        )
        for packet in silent.demux():
            if packet.dts is not None:
                packet.stream = picture
                loud.mux(packet)
        samples = av.AudioFrame.from_ndarray(np.zeros((1, 1024), np.float32), format="fltp", layout="mono")
        samples.sample_rate = 8000
        loud.mux([*sound.encode(samples), *sound.encode()])

    [copy] = gazerange.anonymise(original, tmp_path / "out", **PHONES).recordings.values()

    for path in filter(lambda path: path.is_file(), (tmp_path / "out").rglob("*")):
        content = str(path.relative_to(tmp_path)).encode() + path.read_bytes()
        assert not [word for word in (b"Anna", b"Smith", b"f00dface", b"eye0") if word in content], path
    with av.open(copy.folder / VIDEO_NAME) as container:
        assert [stream.type for stream in container.streams] == ["video"]


def test_a_stopped_job_leaves_no_copy_and_resumes(tmp_path, detector):
    original, detector.stop_at = recording_of(tmp_path / "walk", noise(40)), 35
    with pytest.raises(KeyboardInterrupt):
        gazerange.anonymise(original, tmp_path / "out", **PHONES)
    assert not list((tmp_path / "out").rglob("*.mp4"))
    gazerange.anonymise(original, tmp_path / "out", **PHONES)
    assert detector.calls == 35 + 10


def test_other_settings_search_afresh_and_replace_the_copy(tmp_path, detector, caplog):
    study = recording_of(tmp_path / "study" / "walk", noise(2)).parent
    with caplog.at_level(logging.WARNING, "gazerange"):
        gazerange.anonymise(study, study / "out", **PHONES)
    assert "walk: nothing was found" in caplog.text
    (study / "out" / "walk" / "notes.txt").write_text("mine")
    gazerange.anonymise(study, study / "out", **PHONES, min_score=0.1)
    result = gazerange.anonymise(study, study / "out", **PHONES | {"phrases": "car"})
    assert (detector.calls, list(result.recordings)) == (6, ["walk"])
    assert json.loads((study / "out" / "walk" / "anonymised.json").read_text())["frames_with"] == {"car": 0}
    assert (study / "out" / "walk" / "notes.txt").exists()


def test_nothing_but_an_earlier_copy_is_written_over(tmp_path, detector):
    first, second = (recording_of(tmp_path / str(seed) / "walk", noise(2, seed)) for seed in (1, 2))
    for out in (first, first / "copies", first.parent):
        with pytest.raises(InputError, match="overlaps the recording"):
            gazerange.anonymise(first, out, **PHONES)
    gazerange.anonymise(first, tmp_path / "out", **PHONES)
    for out in (tmp_path / "out", first.parent):
        with pytest.raises(InputError, match="not a copy of this recording"):
            gazerange.anonymise(second, out, **PHONES)


def test_one_bad_recording_does_not_stop_the_others(tmp_path, detector):
    for name in ("bad", "good"):
        recording_of(tmp_path / "study" / name, noise(2))
    (tmp_path / "study" / "bad" / VIDEO_NAME).write_bytes(b"not a video")
    result = gazerange.anonymise(tmp_path / "study", tmp_path / "out", **PHONES)
    assert (list(result.recordings), list(result.failures)) == (["good"], ["bad"])
    assert not (tmp_path / "out" / "bad").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"phrases": None}, "cannot find faces or licence plates"),
        ({"phrases": ["person", "face"]}, "cannot find 'face'"),
        ({"phrases": []}, "No phrases"),
        ({"phrases": [" "]}, "empty"),
        ({"min_score": 1}, "between 0 and 1"),
        ({"detector": "dinov2-small"}, "not a Grounding DINO or DETR detector"),
    ],
)
def test_what_could_not_be_covered_is_an_error_and_writes_nothing(tmp_path, options, message):
    original = recording_of(tmp_path / "walk", noise(1))
    with pytest.raises(InputError, match=message):
        gazerange.anonymise(original, tmp_path / "out", **PHONES | options)
    assert not (tmp_path / "out").exists()


def test_a_detector_that_cannot_be_had_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.delenv("GAZERANGE_MODELS", raising=False)
    with pytest.raises(GazerangeError, match="--detector detr-resnet-50 --phrase person"):
        gazerange.anonymise(recording_of(tmp_path / "walk", noise(1)), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_the_phone_in_a_real_recording_is_covered_and_the_copy_can_be_labelled(samples, tmp_path):
    whole, frames = open_recording(samples / "window" / "native"), range(40, 44)
    trimmed = replace(whole, frame_times_ns=whole.frame_times_ns[frames], wearer=None)
    write_cloud_tables(tmp_path / "window", trimmed)
    images = [image for _, image in whole.video.frames(frames)]
    write_video(tmp_path / "window" / VIDEO_NAME, images, trimmed.frame_times_ns)

    options = ["--detector", "detr-resnet-50", "--phrase", "Cell Phone", "--json"]
    result = gazerange_command("anonymise", tmp_path / "window", "--out", tmp_path / "out", *options)

    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout)["recordings"]["window"]["frames_with"] == {"cell phone": 4}
    copy, screen = open_recording(tmp_path / "out" / "window"), (700, 860, 890, 1190)
    for image, (_, covered) in zip(images, copy.video.frames(range(4)), strict=True):
        assert detail(covered, screen) < detail(image, screen) / 3
    pd.testing.assert_frame_equal(copy.read_eye_states(), whole.read_eye_states(), atol=1e-4)
    pd.testing.assert_frame_equal(copy.read_imu(), whole.read_imu(), atol=1e-4)
    (tmp_path / "scene.toml").write_text('rule = "fixed"\ndistance = "near"\n')
    gazerange.label(copy.path, tmp_path / "scene.toml", tmp_path / "run")
    labels = pd.read_csv(tmp_path / "run" / "window" / "frame_labels.csv")
    assert labels["timestamp"].tolist() == trimmed.frame_times_ns.tolist()
