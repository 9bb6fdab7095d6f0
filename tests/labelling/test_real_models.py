"""The main path, with real models on real recordings."""

import json

import pandas as pd
import pytest

import gazerange
from gazerange.labelling.replay import evidence_on
from gazerange.recordings.video import Video
from support import make_recording, score_against_truth, writable_copy


def wrong_frames(run, name, truth, unknown=()):
    table = run.frame_labels(name).merge(pd.read_csv(truth), on="timestamp").query("label != 'skip'")
    assert len(table) == 105
    return (table["auto"] != table["label"].replace(list(unknown), "")).sum()


@pytest.fixture(scope="module")
def by_words(samples, tmp_path_factory):
    return gazerange.label(
        samples / "window", samples / "window" / "words.toml", tmp_path_factory.mktemp("words")
    )


@pytest.mark.parametrize(("name", "frames", "filler"), [("native", 144, 0), ("cloud", 190, 46)])
def test_the_phone_is_found_by_words(samples, by_words, name, frames, filler):
    table = by_words.frame_labels(name)
    assert table["frame_index"].tolist() == list(range(frames))
    assert table.index[table["reason"] == "no_video"].tolist() == list(range(filler))
    assert wrong_frames(by_words, name, samples / "window" / "truth.csv", unknown=["far"]) <= 2
    assert by_words.entry(name).model_calls["detector"] <= 3
    assert table["distance_m"].dropna().between(0.25, 0.45).sum() == table["distance_m"].count() > 0
    near = table.index[table["auto"] == "near"][0]
    assert "phone" in [thing.name for thing in evidence_on(by_words, name, [near])[0].detections]


def test_examples_find_the_phone_and_the_trees_but_not_the_wall(samples, tmp_path):
    window = samples / "window"
    run = gazerange.label(window, window / "examples.toml", tmp_path / "run")
    for name in ("native", "cloud"):
        assert wrong_frames(run, name, window / "truth.csv") <= 2
        fixations = run.fixation_labels(name).query("frames > 0")
        assert set(fixations["vergence_label"]) == {"near", "far"}
        assert (fixations["vergence_label"] == fixations["auto"]).all()
    for x_px in (150, 1350):
        copy = writable_copy(window / "cloud", tmp_path / f"wall-{x_px}")
        pd.read_csv(copy / "gaze.csv").assign(**{"gaze x [px]": x_px, "gaze y [px]": 600}).to_csv(
            copy / "gaze.csv", index=False
        )
        entry = gazerange.label(copy, window / "examples.toml", tmp_path / "run").entry(copy.name)
        assert sum(entry.labels.values()) == 0
        assert entry.unassigned["no_object"] > 100


@pytest.mark.parametrize(("scene", "share"), [("examples", 0.98), ("words", 0.96)])
def test_gaze_on_an_object_is_told_from_gaze_beside_it(samples, tmp_path, scene, share):
    scores = []
    for file in samples.glob(f"masked/*/{scene}.toml"):
        run = gazerange.label(file.with_name("recording"), file, tmp_path / file.parent.name)
        scores.append(score_against_truth(run, "recording", file.with_name("truth.csv")))
    assert sum(score.correct for score in scores) >= share * sum(score.frames for score in scores) > 0


def test_a_phone_taught_once_is_found_again_and_a_counter_example_is_not(samples, tmp_path, write):
    video = Video((samples / "clips" / "around-the-house.mp4",))
    images = [image for _, image in video.frames([0, 600, 900, 1500])]  # at 0, 20, 30 and 50 s
    recording = make_recording(
        tmp_path / "r", [(400, 400), (410, 360), (420, 380), (380, 400)], images=images
    )
    scene = (
        '[objects.phone]\ndistance = "near"\nexamples = [{recording = "r", frame = 0, point = [400, 400]}]'
    )
    run = gazerange.label(recording, write("s.toml", scene), tmp_path / "run")
    assert run.frame_labels("r")["auto"].tolist() == ["near", "near", "near", ""]
    counter = 'counter_examples = [{recording = "r", frame = 1, box = [375, 290, 450, 440]}]\n'
    run = gazerange.label(recording, write("s.toml", counter + scene), tmp_path / "run")
    assert run.frame_labels("r")["auto"].tolist() == ["near", "", "", ""]
    assert json.loads((run.folder / "run.json").read_text())["models"].keys() == {"segmenter", "matcher"}


def test_a_room_is_learnt_from_examples_and_an_unrelated_phrase_takes_nothing_away(samples, tmp_path, write):
    kitchen = samples / "kitchen"
    taught = (kitchen / "examples.toml").read_text().replace('"first"', json.dumps(str(kitchen / "first")))
    with_tv = f'detector = "detr-resnet-50"\n{taught}\n[objects.tv]\ndistance = "far"\nphrases = ["tv"]'
    scores = []
    for scene in (taught, with_tv):
        run = gazerange.label(kitchen / "second", write("s.toml", scene), tmp_path / "run")
        scores.append(score_against_truth(run, "second", kitchen / "second" / "truth.csv"))
    assert scores[1].correct >= scores[0].correct >= 0.955 * scores[0].frames > 0
