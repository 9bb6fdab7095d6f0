"""Which gaze samples are described, and what the classifier makes of made-up descriptions."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazerange.inference.description import GazeDescriptions, most_typical, quantised
from gazerange.inference.views import Picture, close_view, whole_view
from gazerange.labelling.frame_gaze import frame_table
from gazerange.recordings.discovery import open_recording
from gazerange.scenes.scene import Scene
from gazerange.sources.appearance.classifier import Classifier
from gazerange.sources.appearance.confidence import calibrate
from gazerange.sources.appearance.learner import code_rows
from gazerange.sources.appearance.samples import plan_samples
from gazerange.sources.appearance.training_set import Classes
from support import frame_time, make_recording

SCENE = Scene(objects={"cup": {"distance": "near"}})


def frames_of(fixation_ids):
    indices = np.arange(len(fixation_ids))
    ids = pd.array(fixation_ids, dtype="Int64")
    return pd.DataFrame(
        {"timestamp": frame_time(indices), "gaze_x": indices, "gaze_y": 0, "fixation_id": ids}
    )


def test_a_sample_for_each_half_second_of_a_fixation_and_each_frame_between():
    sampling = plan_samples(frames_of([1] * 9 + [None] * 2 + [2] * 40))
    assert [sample.frame_index for sample in sampling.samples] == [4, 9, 10, 18, 31, 44]


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(1, 90)), min_size=1, max_size=8))
def test_a_frame_is_only_ever_described_by_a_sample_of_its_own_fixation(spans):
    ids = [number or None for number, length in spans for _ in range(length)]  # an id may come back
    samples, sample_of_frame = plan_samples(frames_of(ids))
    assert [ids[samples[row].frame_index] for row in sample_of_frame] == ids


def test_a_thing_that_crosses_the_gaze_for_one_frame_is_not_what_is_described():
    [sample] = plan_samples(frames_of([1] * 5)).samples
    pictures = {index: Picture(np.full((60, 80, 3), 100, np.uint8), (80, 60)) for index in range(5)}
    assert most_typical(sample, pictures).frame_index == 2
    pictures[2].image[:9, :9] = 255
    assert most_typical(sample, pictures)[:2] == (1, (1, 0))


def test_a_fixation_that_lies_within_another_leaves_it_the_rest(tmp_path):
    recording = open_recording(make_recording(tmp_path / "r", [(9, 9)] * 8, fixations=[(0, 7), (2, 3)]))
    ids = frame_table(recording, recording.fixations, SCENE, "fast")["fixation_id"]
    assert ids.tolist() == [1, 1, 2, 2, 1, 1, 1, 1]


@given(st.integers(64, 2000), st.integers(64, 2000), st.floats(0, 1), st.floats(0, 1))
def test_views_lie_in_the_picture_and_give_back_the_place_of_a_point(width, height, across, down):
    size_px, point_px = (width, height), (across * width, down * height)
    for view in (whole_view(size_px), close_view(point_px, size_px)):
        centres_px = view.patch_centres_px
        assert (centres_px > 0).all() and (centres_px < size_px).all()
        found_px = view.interpolated(centres_px.reshape(*view.patches[::-1], 2), point_px)
        assert found_px == pytest.approx(np.clip(point_px, centres_px[0], centres_px[-1]))


@pytest.mark.parametrize("share_by_look", [1, 0.5, 0])
def test_confidence_is_as_high_as_the_look_of_things_tells_their_label(share_by_look):
    random, classes, labels = np.random.default_rng(0), Classes.of(SCENE), ["near", "middle", "far", ""]
    kinds = random.integers(3, size=1200)
    features = quantised(random.normal(size=(3, 64))[kinds] + random.normal(0, 0.5, (1200, 64)))
    truth = np.where(random.random(1200) < share_by_look, kinds, random.integers(3, size=1200))
    training = code_rows([features[:200]] * 2, np.take(labels, truth[:200]), classes)
    judged = Classifier.fit(training, classes).judge(GazeDescriptions(features[200:], features[200:]))
    probabilities = calibrate(training, classes).probabilities(*judged, classes, labels)
    accuracy = (probabilities.argmax(axis=1) == truth[200:]).mean()
    assert accuracy == pytest.approx((1 + 2 * share_by_look) / 3, abs=0.05)
    assert probabilities.max(axis=1).mean() == pytest.approx(accuracy, abs=0.07)
