"""The scene's examples and described codes, and the classifier that `label` would fit to them."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gazerange.arrays import Bools, Floats
from gazerange.inference.description import GazeDescriptions
from gazerange.sources.appearance.classifier import Classifier
from gazerange.sources.appearance.confidence import Calibration, calibrate
from gazerange.sources.appearance.learner import code_rows
from gazerange.sources.appearance.training_set import Classes, TrainingSet

Words = NDArray[np.str_]


class Predictor(NamedTuple):
    classifier: Classifier
    calibration: Calibration

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(self.classifier.classes.labels))

    def probabilities(self, described: GazeDescriptions) -> Floats:
        """Rows x `labels`."""
        logits, familiarity = self.classifier.judge(described)
        return self.calibration.probabilities(logits, familiarity, self.classifier.classes, self.labels)

    def predict(self, described: GazeDescriptions) -> Words:
        return np.array(self.labels)[self.probabilities(described).argmax(axis=1)]


@dataclass(frozen=True)
class Training:
    """Codes are in the order in which they were made, and there is at least one."""

    classes: Classes
    described: GazeDescriptions
    names: Words  # of each code: a label, an object or "none"
    examples: TrainingSet | None = None
    calibration: Calibration = Calibration()  # noqa: RUF009

    @property
    def labels(self) -> Words:
        """The label that each code asks for."""
        return np.array([self.classes.labels[self.classes.named(name)] for name in self.names])

    def calibrated(self) -> "Training":
        return replace(self, calibration=calibrate(self._rows(), self.classes))

    def fit(self, kept: Bools | None = None) -> Predictor:
        """To the examples, and to the codes that are `kept` or else to all."""
        return Predictor(Classifier.fit(self._rows(kept), self.classes), self.calibration)

    def _rows(self, kept: Bools | None = None) -> TrainingSet:
        kept = np.ones(len(self.names), bool) if kept is None else kept
        codes = code_rows(taken(self.described, kept), self.names[kept].tolist(), self.classes)
        return TrainingSet.joined([self.examples, codes]) if self.examples else codes


def taken(described: GazeDescriptions, rows: Bools) -> GazeDescriptions:
    return GazeDescriptions(*(view[rows] for view in described))
