"""From descriptions to classes: a logistic regression for each of the two views."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from gazerange.arrays import Floats
from gazerange.inference.description import GazeDescriptions, unit_length
from gazerange.inference.segmentation import Segment
from gazerange.sources.appearance.training_set import (
    UNMARKED,
    Classes,
    Rows,
    TrainingSet,
    possible_classes,
    thinned,
    weights,
)

INVERSE_PENALTY = 1.5  # scikit-learn's C
MAX_ITERATIONS = 60
BIAS_SCALE = 0.25  # about the features' own spread, which makes the fit converge sooner
# The whole frame tells best which of two look-alikes a thing is, and the close-up whether the gaze is on it.
CLOSE_WEIGHT_FOR_WHICH, CLOSE_WEIGHT_FOR_WHETHER = 0.25, 0.6
NEVER_TAUGHT = -1e4  # the logit of a class without rows


class Regression(NamedTuple):
    weights: Floats  # features x classes
    biases: Floats
    taught: Floats  # the rows that it was fitted to, at unit length

    @classmethod
    def fit(cls, rows: Rows, classes: Classes) -> "Regression":
        """scikit-learn's takes one class for each row, and here a row may be any of several."""
        rows = thinned(rows)
        features, present = unit_length(rows.features), np.unique(rows.classes)
        possible, row_weights = possible_classes(rows, classes)[:, present], weights(rows)
        centre = features.mean(axis=0)
        design = np.column_stack([features - centre, np.full(len(features), BIAS_SCALE, np.float32)])
        penalty = np.append(np.full(len(centre), 1 / INVERSE_PENALTY), 0)[:, None]

        def loss_and_gradient(flat: Floats) -> tuple[float, Floats]:
            coefficients = flat.reshape(design.shape[1], -1)
            probabilities = softmax(design @ coefficients.astype(np.float32), axis=1)
            explained = probabilities * possible + 1e-30
            totals = explained.sum(axis=1)
            errors = (probabilities - explained / totals[:, None]) * row_weights[:, None]
            loss = -row_weights @ np.log(totals) + (penalty * coefficients**2).sum() / 2
            return float(loss), (design.T @ errors + penalty * coefficients).ravel()

        start = np.zeros(design.shape[1] * len(present))
        found = minimize(
            loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": MAX_ITERATIONS}
        )
        coefficients = found.x.reshape(design.shape[1], -1)
        slopes = np.zeros((len(centre), len(classes.labels)), np.float32)
        biases = np.full(len(classes.labels), NEVER_TAUGHT, np.float32)
        slopes[:, present] = coefficients[:-1]
        biases[present] = BIAS_SCALE * coefficients[-1] - centre @ coefficients[:-1]
        return cls(slopes, biases, features)

    def judge(self, features: Floats) -> tuple[Floats, Floats]:
        """Each row's logits, and its cosine to the most similar row that was taught."""
        parts = np.array_split(features, len(features) // 1000 + 1)
        familiarity = np.concatenate([(part @ self.taught.T).max(axis=1) for part in parts])
        return features @ self.weights + self.biases, familiarity


@dataclass(frozen=True)
class Classifier:
    classes: Classes
    whole: Regression
    close: Regression

    @classmethod
    def fit(cls, training: TrainingSet, classes: Classes) -> "Classifier":
        return cls(classes, Regression.fit(training.whole, classes), Regression.fit(training.close, classes))

    def judge(self, described: GazeDescriptions) -> tuple[Floats, Floats]:
        """Logits by class, and familiarity. A sample without a close-up goes by the whole frame alone."""
        whole_logits, whole_familiarity = self.whole.judge(unit_length(described.whole))
        close_logits, close_familiarity = self.close.judge(unit_length(described.close))
        has_close = described.close.any(axis=1)

        def blended(whole: Floats, close: Floats, close_weight: float) -> Floats:
            return whole + ((close - whole).T * has_close * close_weight).T

        logits = blended(whole_logits, close_logits, CLOSE_WEIGHT_FOR_WHICH)
        unmarked_odds = blended(
            _unmarked_odds(whole_logits), _unmarked_odds(close_logits), CLOSE_WEIGHT_FOR_WHETHER
        )
        logits[:, UNMARKED] += unmarked_odds - _unmarked_odds(logits)
        return logits, blended(whole_familiarity, close_familiarity, CLOSE_WEIGHT_FOR_WHICH)

    def segmentation(self, frame_index: int) -> Segment:
        """Areas are named by object or, for what was coded only as a label, by that label."""
        names = tuple(name or label for name, label in zip(*self.classes, strict=True))
        return Segment(frame_index, self.whole.weights, self.whole.biases, names)


def _unmarked_odds(logits: Floats) -> Floats:
    """The log odds of UNMARKED against all the other classes."""
    return logits[:, UNMARKED] - logsumexp(np.delete(logits, UNMARKED, axis=1), axis=1)
