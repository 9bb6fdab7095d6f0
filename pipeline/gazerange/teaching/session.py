"""A sitting at the keys: save each answer, refit, and choose the next fixation."""

import threading
from collections.abc import Mapping
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from gazerange.arrays import Floats
from gazerange.errors import InputError
from gazerange.inference.description import unit_length
from gazerange.scenes.codes import CHOSEN_BY, add_codes, remove_code
from gazerange.scenes.editing import SceneFile
from gazerange.sources.appearance.confidence import Calibration
from gazerange.sources.appearance.training_set import Classes, TrainingSet
from gazerange.teaching.accuracy import Accuracy, Uncoded, assess
from gazerange.teaching.answers import Answers
from gazerange.teaching.choosing import VARIED_CODES, is_check_due, most_doubtful, most_varied
from gazerange.teaching.describing import Describer
from gazerange.teaching.fixations import Fixation, Place, StudyFixations
from gazerange.teaching.sampling import CHECK, ChosenBy, Samples
from gazerange.teaching.training import Predictor, Training

DESCRIBED_AT_ONCE = 2  # few, so that a new code never waits long behind the pool
CHECKS_DESCRIBED_AHEAD = 2
MAX_CODES_FITTED_QUICKLY = 500
MIN_POOL_TO_CHOOSE, MIN_POOL_TO_JUDGE = 8, 200


class Choice(NamedTuple):
    fixation: Fixation
    chosen_by: ChosenBy


class Fitted(NamedTuple):
    answers: Answers
    places: list[Place]
    predictor: Predictor


class Session:
    """`describe_more`, `refit_if_slow` and `update_accuracy` may each run on a thread of its own."""

    def __init__(self, file: SceneFile, study: StudyFixations, describer: Describer) -> None:
        self.file, self.study, self.describer = file, study, describer
        self.accuracy: Accuracy | None = None
        self._lock = threading.RLock()
        self._answers: Answers | None = None
        self._waiting: dict[Fixation, str] = {}
        self._unusable: set[Fixation] = set()
        self._examples: dict[str, TrainingSet] = {}  # the latest, by its key
        self._calibration = Calibration()
        self._fitted: Fitted | None = None
        self._assessed: object = None

    def answers(self) -> Answers:
        with self._lock:
            if self._answers is None or not self._answers.is_current(self.file):
                self._answers = Answers.read(self.file, self.study)
            return self._answers

    def answer(self, choice: Choice, label: str) -> str | None:
        """Returns the label that had been predicted, if there was a prediction. It is "" for none."""
        place, fitted = self._place(choice.fixation), self._fitted
        with self._lock:
            self._answers = None
            add_codes(self.file, [place.coded(label)], {CHOSEN_BY: choice.chosen_by})
        if fitted and place not in fitted.places and self.describer.has(place):
            return str(fitted.predictor.predict(self.describer.descriptions([place]))[0])
        return None

    def undo(self, fixation: Fixation) -> None:
        with self._lock:
            self._answers = None
            remove_code(self.file, self._place(fixation).coded(""))

    def leave_out(self, fixation: Fixation) -> None:
        """For one whose picture is filler."""
        self._unusable.add(fixation)

    def next_choice(self, waiting: Mapping[Fixation, str]) -> Choice | None:
        """`waiting` are chosen and not yet answered. None once there are no more."""
        answers, self._waiting = self.answers(), dict(waiting)
        samples = self._samples(answers, waiting)
        if not (coming := samples.coming_checks(1)):
            return None
        pool = self._described(samples.pool())
        predictor = self._fitted.predictor if self._fitted and _fits_slowly(answers) else self.predictor()
        keys = sum(map(bool, samples.asked.values()))
        is_pool_ready = len(pool) >= min(MIN_POOL_TO_CHOOSE, len(samples.pool()))
        if is_check_due(keys, len(samples.checks())) or not is_pool_ready:
            return Choice(coming[0], CHECK)
        places = list(map(self.study.place, pool))
        features = self._features(places)
        unanswered = list(map(self.study.place, waiting))
        if predictor and len(answers.codes) >= VARIED_CODES and len(set(answers.codes.values())) > 1:
            probabilities = predictor.probabilities(self.describer.descriptions(places))
            others = self._features(unanswered, like=features)
            return Choice(pool[most_doubtful(probabilities, features, others)], "doubt")
        asked = [*(Place.of(row.code) for row in answers.rows), *unanswered]
        return Choice(pool[most_varied(features, self._features(asked, like=features))], "variety")

    def predictor(self) -> Predictor | None:
        """Refitted if anything has been answered or described since the last call."""
        answers = self.answers()
        places = self._learnable(answers)
        if not places:
            return None
        if self._fitted is None or (self._fitted.answers, self._fitted.places) != (answers, places):
            self._fitted = Fitted(answers, places, self._training(answers, places).fit())
        return self._fitted.predictor

    def refit_if_slow(self) -> bool:
        """`next_choice` leaves to this a fit that would keep the coder waiting. False if none was due."""
        before = self._fitted
        if _fits_slowly(self.answers()):
            self.predictor()
        return self._fitted is not before

    def pool_progress(self) -> tuple[int, int]:
        pool = self._samples(self.answers(), {}).pool()
        return len(self._tried(pool)), len(pool)

    def describe_more(self) -> bool:
        """A few of the descriptions that are needed soonest. False if none is lacking."""
        answers, waiting = self.answers(), self._waiting
        if answers.scene.examples and answers.examples_key not in self._examples:
            self._examples = {answers.examples_key: self.describer.example_rows(self.file.scene())}
            return True
        samples = self._samples(answers, waiting)
        lacking = [place for place in answers.codes if not self.describer.has_tried(place)]
        for fixation in [*waiting, *samples.coming_checks(CHECKS_DESCRIBED_AHEAD), *samples.pool()]:
            if len(lacking) >= DESCRIBED_AT_ONCE:
                break
            if not self.describer.has_tried(place := self.study.place(fixation)) and place not in lacking:
                lacking.append(place)
        if lacking:
            self.describer.describe(lacking[:DESCRIBED_AT_ONCE])
        return bool(lacking)

    def update_accuracy(self) -> bool:
        """False if it was up to date."""
        answers = self.answers()
        places, samples = self._learnable(answers), self._samples(answers, {})
        pool, checks = samples.pool(), samples.checks()
        is_pool_ready = len(self._tried(pool)) >= min(MIN_POOL_TO_JUDGE, len(pool))
        if self._assessed == (state := (answers, places, checks, is_pool_ready)):
            return False
        accuracy = None
        if places:
            training = self._training(answers, places).calibrated()
            self._calibration = training.calibration
            checked = {Place.of(answers.row_of[fixation].code) for fixation in checks}
            others = list(map(self.study.place, self._described(pool)))
            uncoded = Uncoded(self.describer.descriptions(others), is_pool_ready) if others else None
            accuracy = assess(training, np.array([place in checked for place in places]), uncoded)
        self.accuracy, self._assessed = accuracy, state
        return True

    def _place(self, fixation: Fixation) -> Place:
        if fixation not in self.study:
            raise InputError("This study has no such fixation. Reload this page.")
        return self.study.place(fixation)

    def _samples(self, answers: Answers, waiting: Mapping[Fixation, str]) -> Samples:
        asked = {**dict.fromkeys(self._unusable.copy(), ""), **waiting, **answers.asked}
        return Samples(self.study.in_random_order, asked)

    def _tried(self, pool: list[Fixation]) -> list[Fixation]:
        """The pool is described in order, so the rest of it need not be placed."""
        return list(takewhile(lambda one: self.describer.has_tried(self.study.place(one)), pool))

    def _described(self, pool: list[Fixation]) -> list[Fixation]:
        return [fixation for fixation in self._tried(pool) if self.describer.has(self.study.place(fixation))]

    def _features(self, places: list[Place], like: Floats | None = None) -> Floats:
        """Of those places that are described. `like` gives the width where none is."""
        known = list(filter(self.describer.has, places))
        if not known and like is not None:
            return like[:0]
        return unit_length(self.describer.descriptions(known).whole)

    def _learnable(self, answers: Answers) -> list[Place]:
        """None before the examples are ready: without them, it would not predict as `label` does."""
        if answers.scene.examples and answers.examples_key not in self._examples:
            return []
        return list(filter(self.describer.has, answers.codes))

    def _training(self, answers: Answers, places: list[Place]) -> Training:
        return Training(
            Classes.of(answers.scene),
            self.describer.descriptions(places),
            np.array([answers.codes[place] for place in places]),
            self._examples.get(answers.examples_key),
            self._calibration,
        )


def _fits_slowly(answers: Answers) -> bool:
    """One example is hundreds of rows."""
    return bool(answers.scene.examples) or len(answers.codes) > MAX_CODES_FITTED_QUICKLY
