"""From a classifier's logits to probabilities that can be believed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from gazerange.arrays import Bools, Floats, Ints
from gazerange.inference.description import GazeDescriptions
from gazerange.sources.appearance.classifier import Classifier
from gazerange.sources.appearance.training_set import Classes, Origin, TrainingSet
from gazerange.sources.source import NO_LABEL

# Cosines to the most similar thing taught: above the first the classifier is trusted, below the second not.
FAMILIAR, UNFAMILIAR = 0.55, 0.3
FOLDS = 5
MIN_CODES = 2 * FOLDS
USUAL_SHARPNESS = 1.7  # the fit's penalty shrinks the logits by about this much
SHARPNESSES = USUAL_SHARPNESS * np.geomspace(0.25, 4, 17)
GUESSING_SHARES = np.geomspace(0.002, 1, 28)


class Calibration(NamedTuple):
    sharpness: float = USUAL_SHARPNESS  # multiplies the logits
    guessing_share: float = 0.01  # of samples, whose look says nothing of their label

    def probabilities(
        self, logits: Floats, familiarity: Floats, classes: Classes, labels: Sequence[str]
    ) -> Floats:
        """Samples x `labels`, of which one is NO_LABEL."""
        membership = np.equal.outer(classes.labels, labels)
        by_look = softmax(self.sharpness * logits, axis=1) @ membership
        taught = (softmax(logits, axis=1) @ membership).any(axis=0)
        by_look = (1 - self.guessing_share) * by_look + self.guessing_share * taught / max(taught.sum(), 1)
        # What is unlike anything taught could have any label, and is likeliest to be no known thing.
        unknown = np.where(np.equal(labels, NO_LABEL), 1.5, 1)
        trust = np.interp(familiarity, (UNFAMILIAR, FAMILIAR), (0, 1))[:, None]
        return trust * by_look + (1 - trust) * unknown / unknown.sum()


def calibrate(training: TrainingSet, classes: Classes) -> Calibration:
    """From how well the codes predict each other, held out in blocks since neighbours look alike."""
    whole, close = (rows.taken(rows.origins == Origin.CODE) for rows in training)
    if len(whole.classes) < MIN_CODES:
        return Calibration()
    folds = np.arange(len(whole.classes)) * FOLDS // len(whole.classes)
    held_out = []
    for fold in range(FOLDS):
        rest = TrainingSet(*(rows.taken(_outside(rows.origins, folds == fold)) for rows in training))
        described = GazeDescriptions(whole.features[folds == fold], close.features[folds == fold])
        held_out.append(Classifier.fit(rest, classes).judge(described))
    logits, familiarity = map(np.concatenate, zip(*held_out, strict=True))
    labels = list(dict.fromkeys(classes.labels))
    truth = [labels.index(classes.labels[number]) for number in whole.classes]

    # The mean of the posterior, since with one or two errors the best fit would be far too sure.
    candidates = [Calibration(sharpness, share) for sharpness in SHARPNESSES for share in GUESSING_SHARES]
    log_posterior = []
    for candidate in candidates:
        right = candidate.probabilities(logits, familiarity, classes, labels)[np.arange(len(truth)), truth]
        log_posterior.append(np.log(right + 1e-3).sum() - np.log(candidate.sharpness / USUAL_SHARPNESS) ** 2)
    return Calibration(*(softmax(log_posterior) @ np.array(candidates)).tolist())


def _outside(origins: Ints, is_held_out: Bools) -> Bools:
    kept = np.ones(len(origins), bool)
    kept[origins == Origin.CODE] = ~is_held_out
    return kept
