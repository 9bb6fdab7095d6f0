"""The choice of fixations and the accuracy, on made-up descriptions."""

import numpy as np
import pytest

from benchmarks.simulated_coding import SimulatedSitting, World, one_frame_fixations
from gazerange.inference.description import GazeDescriptions
from gazerange.recordings.discovery import open_recording
from gazerange.scenes.codes import scene_rows
from gazerange.scenes.editing import SceneFile
from gazerange.sources.appearance.training_set import Classes
from gazerange.teaching.accuracy import Uncoded, assess
from gazerange.teaching.fixations import Fixation, StudyFixations
from gazerange.teaching.sampling import CHECK, Samples
from gazerange.teaching.training import Training
from support import make_recording


@pytest.fixture(scope="module")
def draft(tmp_path_factory):
    return SceneFile(tmp_path_factory.mktemp("draft") / "none.toml").draft()


@pytest.fixture(scope="module")
def study(tmp_path_factory, draft):
    return StudyFixations({"made-up": one_frame_fixations(tmp_path_factory.mktemp("study"))}, draft)


def random_codes(draft, world, seed, count):
    described, labels = world.draw(seed)
    own = GazeDescriptions(*(view[:count] for view in described))
    return Training(Classes.of(draft), own, labels[:count]), described, labels


def test_variety_then_doubt_beat_random_choice_and_a_later_sitting_resumes(study, draft, tmp_path):
    sitting = SimulatedSitting(study, tmp_path / "scene.toml", World(), seed=0)
    sitting.press(60)

    rows = scene_rows(sitting.session.file)
    ways = [row.chosen_by for row in rows]
    assert list(dict.fromkeys(way for way in ways if way != CHECK)) == ["variety", "doubt"]
    assert ways.count(CHECK) == sitting.session.accuracy.checks == 15
    assert len({row.code.frame for row in rows}) == 60
    training, described, labels = random_codes(draft, World(), 0, 60)
    assert sitting.true_accuracy() > max(0.99, np.mean(training.fit().predict(described) == labels))

    later = SimulatedSitting(study, tmp_path / "scene.toml", World(), seed=0)
    while later.session.describe_more():
        pass
    later.press(24)
    assert later.session.accuracy.checks == 27
    assert later.session.accuracy.verdict == "stopped_helping"
    assert len(later.session.file.scene().coded) == 84


@pytest.mark.parametrize("odds", [(1 / 3, 1 / 3, 1 / 3), (0.8, 0.1, 0.1)])
def test_labels_unrelated_to_the_picture_are_said_to_be(draft, odds):
    training, _, _ = random_codes(draft, World(unrelated_share=1, unrelated_odds=odds), 1, 60)
    assert assess(training, np.arange(60) % 4 == 0, None).verdict == "cannot_tell"


def test_a_check_is_not_judged_by_a_classifier_that_has_learnt_it(draft):
    training, _, _ = random_codes(draft, World(blur=5, unrelated_share=1), 0, 36)
    assert np.mean(training.fit().predict(training.described) == training.labels) > 0.9
    assert assess(training, np.ones(36, bool), None).high < 0.7


def test_the_interval_holds_the_true_accuracy(draft):
    held = 0
    for seed in range(10):
        training, described, labels = random_codes(draft, World(blur=1.3), seed, 36)
        accuracy = assess(training, np.arange(36) < 24, None)
        assert accuracy.high - accuracy.low < 0.45
        held += accuracy.low <= np.mean(training.fit().predict(described) == labels) <= accuracy.high
    assert held >= 9


def test_the_interval_allows_for_checks_that_are_the_only_codes_of_their_kind(draft):
    kinds = np.array([0] * 10 + [1, 2, 3])
    looks = (127 * np.eye(4) + 20).clip(max=127).astype(np.int8)
    names = np.array(["near", "middle", "far", "none"])[kinds]
    training = Training(Classes.of(draft), GazeDescriptions(looks[kinds], looks[kinds]), names)
    uncoded = Uncoded(training.described, is_enough=True)
    assert (training.fit().predict(uncoded.described) == training.labels).all()
    accuracy = assess(training, np.ones(len(kinds), bool), uncoded)
    assert accuracy.right <= 11
    assert accuracy.high == 1


def test_checks_stop_at_a_fixation_of_an_added_recording_until_it_is_answered():
    old = [Fixation("old", number) for number in range(4)]
    order, asked = [*old[:3], Fixation("new", 0), old[3]], {old[1]: CHECK, old[2]: "doubt", old[3]: CHECK}
    assert Samples(order, asked).checks() == [old[3]]
    assert Samples(order, asked).coming_checks(1) == [Fixation("new", 0)]
    assert Samples(order, asked | {Fixation("new", 0): CHECK}).checks() == [old[3], order[3], old[1]]


def test_only_fixations_that_would_be_labelled_are_offered(tmp_path, draft):
    gaze = [(10, 10), (10, 10), None, (400, 10), (319.99, 20), (30, 30)]
    spans = [(frame, frame) for frame in range(6)]
    folder = make_recording(tmp_path, gaze, fixations=spans, events={"task.start": 1}, blinks=[5])
    study = StudyFixations({"p": open_recording(folder)}, draft)
    assert sorted(study.place(one)[1:] for one in study.in_random_order) == [(1, (10, 10)), (4, (319, 20))]
