import json
import logging
import re
from dataclasses import replace

import av
import cv2
import numpy as np
import pandas as pd
import pytest
import skimage.data

import gazerange
from gazerange.camera import Camera
from gazerange.detections import Detection
from gazerange.errors import GazerangeError, InputError
from gazerange.inference.loaded_models import load_model
from gazerange.recordings.cloud_writer import VIDEO_NAME, write_cloud_tables
from gazerange.recordings.discovery import open_recording
from gazerange.recordings.rotation import Rotation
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

    def detect(self, images, phrases, **options):
        return [self.phones_in(image) for image in images]

    def phones_in(self, image):
        self.calls += 1
        if self.calls == self.stop_at:
            raise KeyboardInterrupt
        red, green, _ = image[4:12, 4:12].mean(axis=(0, 1))
        return [Detection("cell phone", 0.9, BOX)] if red - green > 100 else []


@pytest.fixture
def detector(monkeypatch):
    stand_in = RedCornerDetector()
    monkeypatch.setattr("gazerange.inference.loaded_models.load_detector", lambda *settings: stand_in)
    monkeypatch.setattr("gazerange.inference.loaded_models.load_model", load_model.__wrapped__)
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


def test_faces_and_words_each_have_their_own_detector(tmp_path, detector, caplog):
    image = skimage.data.astronaut()[:240, 60:380].copy()
    image[:16, :16] = (255, 0, 0)
    original = recording_of(tmp_path / "walk", [image])
    both = gazerange.anonymise(original, tmp_path / "out", **PHONES | {"phrases": ["face", "cell phone"]})
    assert (both.face_detector, both.detector) == ("mediapipe-faces", "detr-resnet-50")
    assert both.recordings["walk"].frames_with == {"face": 1, "cell phone": 1}
    assert gazerange.anonymise(original, tmp_path / "out", **PHONES | {"phrases": "face"}).detector is None
    assert "detr-resnet-50 is not used" in caplog.text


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


def everything_in(folder):
    """Every name and text that would be shared, in lower case."""
    paths = list(folder.rglob("*"))
    texts = [path.read_text("utf-8") for path in paths if path.suffix in (".csv", ".json")]
    return " ".join([*(str(path.relative_to(folder)) for path in paths), *texts]).lower()


@pytest.mark.parametrize("wearer", ["Zoë Müller", "P07", None])
def test_folders_and_free_text_become_codes_and_the_key_stays_outside(tmp_path, detector, wearer):
    events = {
        "task.start": 1,
        "Bob arrives": 1,
        "task.Bob": 2,
        "bob.start": 2,
        "bob.end": 3,
        "555-0100-12": 3,
    }
    original = recording_of(tmp_path / "zoe_muller_with_bob", noise(4), events=events, wearer=wearer)

    result = gazerange.anonymise(original, tmp_path / "out", **PHONES)

    assert not re.search("zo|mull|bob|555-", everything_in(tmp_path / "out"))
    copy = open_recording(result.recordings[original.name].folder)
    coded = ["task.start", "event A", "event B", "event C.start", "event C.end", "event D"]
    assert copy.events["name"].tolist()[1:] == coded
    assert result.key == tmp_path / "out-key.csv"
    key = pd.read_csv(result.key).set_index("code")["name"]
    assert (key["event A"], key[copy.path.name]) == ("bob arrives", str(original))
    with pytest.raises(InputError, match="key would be shared"):
        gazerange.anonymise(original, tmp_path / "out", key=tmp_path / "out" / "key.csv", **PHONES)


def test_what_the_user_keeps_loses_only_the_wearers_names(tmp_path, detector):
    events = {"Reading.start": 0, "reading with MUELLER": 1, "Bob": 1}
    recording_of(tmp_path / "study" / "anna_walk", noise(2), events=events, wearer="Anna Smith")
    recording_of(tmp_path / "study" / "zoe_muller_walk", noise(2, 1), wearer="Zoë Müller")
    keep = {"keep_events": "reading*", "keep_folder_names": True}
    copies = gazerange.anonymise(tmp_path / "study", tmp_path / "out", **keep, **PHONES).recordings.values()
    anna, zoe = (open_recording(copy.folder) for copy in copies)
    assert (anna.path.name, zoe.path.name) == (f"{anna.wearer}_walk", f"{zoe.wearer}_walk")
    assert anna.events["name"].tolist()[1:] == ["Reading.start", f"reading with {zoe.wearer}", "event A"]


def test_copies_made_apart_are_grouped_and_labelled_as_their_originals(tmp_path, detector):
    wearers = {"a": "Anna", "b": "Anna", "c": "Bo", "Indoor_P03_2024-10-10_09-41_5ec71011": "Cy", "P04": None}
    events = {"task.start": 1, "task.end": 2}
    for position, (name, wearer) in enumerate(wearers.items()):  # all with one video
        original = make_recording(tmp_path / name, [(position, 9)] * 4, events=events, wearer=wearer)
        gazerange.anonymise(original, tmp_path / "out", **PHONES)
    (tmp_path / "scene.toml").write_text('rule = "fixed"\ndistance = "near"\n')
    run = gazerange.label(tmp_path / "out", tmp_path / "scene.toml", tmp_path / "run")
    in_order = sorted(run.recordings, key=lambda name: run.frame_labels(name)["gaze_x"][1])
    a, b, c, indoor, plain = map(run.entry, in_order)
    assert a.participant == b.participant != c.participant
    assert (indoor.task, indoor.participant, indoor.session) == ("Indoor", "P03", "2024-10-10")
    assert (plain.participant, in_order[-1]) == ("P04", "P04")
    assert run.frame_labels(in_order[0])["auto"].tolist() == ["", "near", "near", ""]


def test_an_earlier_copy_under_a_persons_name_does_not_stay_behind(tmp_path, detector):
    original = recording_of(tmp_path / "zoe_walk", noise(2), wearer=None)
    first = gazerange.anonymise(original, tmp_path / "out", keep_folder_names=True, **PHONES)
    first.key.unlink()
    assert "zoe" in everything_in(tmp_path / "out")
    gazerange.anonymise(original, tmp_path / "out", **PHONES)
    assert "zoe" not in everything_in(tmp_path / "out")


def test_a_fisheye_lens_stays_one(tmp_path, detector):
    lens = Camera(np.array([[200.0, 0, 160], [0, 200, 120], [0, 0, 1]]), np.array([-0.1, 0.02, 0, 0]), True)
    original = recording_of(tmp_path / "P01", noise(2), camera=lens)
    gazerange.anonymise(original, tmp_path / "out", **PHONES)
    copied = open_recording(tmp_path / "out" / "P01").camera
    np.testing.assert_allclose(copied.rays([(10, 10)]), lens.rays([(10, 10)]))


@pytest.mark.parametrize("rotation", [Rotation(90), Rotation(270, is_mirrored=True)])
def test_a_rotation_tag_is_kept(tmp_path, detector, rotation):
    original = recording_of(tmp_path / "P01", noise(2))
    write_video(original / VIDEO_NAME, noise(2), open_recording(original).frame_times_ns, rotation=rotation)
    gazerange.anonymise(original, tmp_path / "out", **PHONES)
    assert list(open_recording(tmp_path / "out" / "P01").video.rotations) == [rotation]


def test_an_odd_sized_video_is_covered_to_its_edge(tmp_path, detector):
    original = recording_of(tmp_path / "P01", noise(3))
    image = noise(1)[0][:161, :181].copy()
    image[:16, :16] = (255, 0, 0)
    with av.open(original / VIDEO_NAME, "w") as container:
        stream = container.add_stream("libx264", rate=30, width=181, height=161, pix_fmt="yuv444p")
        for _ in range(3):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, format="rgb24")))
        container.mux(stream.encode())
    gazerange.anonymise(original, tmp_path / "out", **PHONES)
    covered = open_recording(tmp_path / "out" / "P01").video.frame(1)
    assert covered.shape[:2] == (162, 182)
    assert detail(covered, (100, 159, 182, 162)) < 0.1 < 0.7 < detail(covered, (20, 20, 70, 60))


def test_copies_do_not_go_into_another_recording(tmp_path, detector):
    first, other = (recording_of(tmp_path / name, noise(1)) for name in ("P01", "P02"))
    with pytest.raises(InputError, match="inside a recording"):
        gazerange.anonymise(first, other / "copies", **PHONES)


def test_a_stopped_job_leaves_no_copy_and_resumes(tmp_path, detector):
    original, detector.stop_at = recording_of(tmp_path / "walk", noise(40)), 35
    with pytest.raises(KeyboardInterrupt):
        gazerange.anonymise(original, tmp_path / "out", **PHONES)
    assert not list((tmp_path / "out").rglob("*.mp4"))
    gazerange.anonymise(original, tmp_path / "out", **PHONES)
    assert detector.calls == 35 + 8  # only the batch that was stopped


def test_other_settings_search_afresh_and_replace_the_copy(tmp_path, detector, caplog):
    study = recording_of(tmp_path / "study" / "walk", noise(2)).parent
    with caplog.at_level(logging.WARNING, "gazerange"):
        copy = gazerange.anonymise(study, study / "out", **PHONES).recordings["walk"].folder
    assert "walk: nothing was found" in caplog.text
    (copy / "notes.txt").write_text("mine")
    gazerange.anonymise(study, study / "out", **PHONES, min_score=0.1)
    result = gazerange.anonymise(study, study / "out", **PHONES | {"phrases": "car"})
    assert (detector.calls, list(result.recordings)) == (6, ["walk"])
    assert json.loads((copy / "anonymised.json").read_text())["frames_with"] == {"car": 0}
    assert (copy / "notes.txt").exists()


def test_nothing_but_an_earlier_copy_is_written_over(tmp_path, detector):
    first, second = (recording_of(tmp_path / str(seed) / "P01", noise(2, seed)) for seed in (1, 2))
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
    assert list((tmp_path / "out").glob("[!.]*")) == [result.recordings["good"].folder]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"phrases": None}, "cannot find licence plates"),
        ({"phrases": ["face", "tattoo"]}, "cannot find 'tattoo'"),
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
    with pytest.raises(GazerangeError, match="cover only faces: --phrase face"):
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
    made = json.loads(result.stdout)["recordings"]["window"]
    assert made["frames_with"] == {"cell phone": 4}
    copy, screen = open_recording(made["folder"]), (700, 860, 890, 1190)
    for image, (_, covered) in zip(images, copy.video.frames(range(4)), strict=True):
        assert detail(covered, screen) < detail(image, screen) / 3
    pd.testing.assert_frame_equal(copy.read_eye_states(), whole.read_eye_states(), atol=1e-4)
    pd.testing.assert_frame_equal(copy.read_imu(), whole.read_imu(), atol=1e-4)
    (tmp_path / "scene.toml").write_text('rule = "fixed"\ndistance = "near"\n')
    gazerange.label(copy.path, tmp_path / "scene.toml", tmp_path / "run")
    labels = pd.read_csv(tmp_path / "run" / copy.path.name / "frame_labels.csv")
    assert labels["timestamp"].tolist() == trimmed.frame_times_ns.tolist()
