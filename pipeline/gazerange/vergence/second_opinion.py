"""A second opinion on distance from one wearer's signed vergence. docs/vergence.md gives the method."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import softmax, stdtr

from gazerange.arrays import Floats, Ints
from gazerange.labels import DISTANCES, are_distances
from gazerange.runs.manifest import VergenceFit
from gazerange.scenes.scene import Scene
from gazerange.vergence.wearer import FOLDS, MAX_CHANCE, MIN_FIXATIONS, WearerVergence

# Distances are numbered from near to far, so that vergence falls as the number rises.
NEAREST, ABSTAIN = 0, -1
MIN_CONFIDENCE = 0.75  # asked of each answer, and of a distance's held-out answers together
MIN_SPREAD_DEG = 0.1
POOLED_WEIGHT = 4  # a distance's spread starts from this many fixations' worth of the pooled spread


@dataclass(frozen=True)
class _Model:
    """A Student-t distribution of fixation vergence for each distance that was seen."""

    distances: Ints
    centres_deg: Floats
    variances: Floats
    freedom: int
    farthest: int  # of the scene's distances, seen or not

    @classmethod
    def fit(cls, angles_deg: Floats, distances: Ints, farthest: int) -> "_Model":
        seen, group, counts = np.unique(distances, return_inverse=True, return_counts=True)
        centres = np.array([np.median(angles_deg[distances == distance]) for distance in seen])
        residuals = abs(angles_deg - centres[group])
        # Capped, so that a few wrong picture labels do not widen a distance.
        squares = np.minimum(residuals, np.quantile(residuals, 0.9, method="higher")) ** 2
        freedom = max(len(angles_deg) - len(seen), 1)
        pooled = max(squares.sum() / freedom, MIN_SPREAD_DEG**2)
        variances = (np.bincount(group, squares) + POOLED_WEIGHT * pooled) / (counts - 1 + POOLED_WEIGHT)
        return cls(seen, centres, variances * (1 + 1 / counts), freedom, farthest)

    def answer(self, angles_deg: Floats, extra_variance: float = 0.0) -> tuple[Ints, Floats]:
        """The likeliest distance, or ABSTAIN, and its probability when all are equally common."""
        scales = np.sqrt(self.variances + extra_variance)
        # Beyond the outermost centres the wider distribution would win, whichever side it lies on.
        inside = np.clip(angles_deg, self.centres_deg.min(), self.centres_deg.max())
        z = (inside[:, None] - self.centres_deg) / scales
        chances = softmax(-(self.freedom + 1) / 2 * np.log1p(z**2 / self.freedom) - np.log(scales), axis=1)
        best, confidence = chances.argmax(axis=1), chances.max(axis=1)
        distance = self.distances[best]
        offset = (angles_deg - self.centres_deg[best]) / scales[best]
        # An angle unlike any that was seen may belong to a distance that the pictures never showed.
        could_be_other = np.where(offset > 0, distance != NEAREST, distance != self.farthest)
        unfamiliar = could_be_other & (stdtr(self.freedom, -abs(offset)) < MAX_CHANCE)
        sure = (confidence >= MIN_CONFIDENCE) & ~unfamiliar & (len(self.distances) > 1)
        return np.where(sure, distance, ABSTAIN), confidence


def second_opinion(wearer: WearerVergence, scene: Scene) -> tuple[pd.DataFrame, VergenceFit]:
    """`vergence_label` and `vergence_confidence` for every frame."""
    labels = tuple(scene.bins) or (DISTANCES if are_distances(scene.labels) else ())  # from near to far
    fixation_deg = wearer.fixations["angle_deg"].to_numpy(float)
    taught = pd.Index(labels).get_indexer(pd.Index(wearer.fixations["label"]))
    is_alone = ~pd.Index(taught).duplicated(keep=False)  # and so cannot be held out
    known = np.flatnonzero((taught != ABSTAIN) & ~is_alone)
    measured, in_fixation = np.isfinite(wearer.frame_deg), wearer.in_fixation

    answers, confidence = np.full(len(measured), ABSTAIN), np.full(len(measured), np.nan)
    fit = VergenceFit(fixations=len(known))
    if not labels:
        fit.note = "The scene's labels have no `under_m`, so they need not be distances."
    elif not measured.any():
        fit.note = "There are no eye states."
    elif len(known) < MIN_FIXATIONS or len(set(taught[known])) < 2:
        fit.note = (
            f"It needs {MIN_FIXATIONS} confidently labelled fixations, with two at each of two distances."
        )
    else:
        # Where the last label has an end, what lies beyond it counts as one more distance.
        farthest = len(labels) if scene.labels[labels[-1]].under_m else len(labels) - 1
        model = _Model.fit(fixation_deg[known], taught[known], farthest)
        said, sureness = model.answer(fixation_deg)
        said[known], sureness[known] = _held_out_answers(fixation_deg[known], taught[known], farthest)
        fixation = wearer.frame_fixation[in_fixation]
        answers[in_fixation], confidence[in_fixation] = said[fixation], sureness[fixation]
        frame_noise = float(np.var(wearer.frame_deg[in_fixation] - fixation_deg[fixation]))
        between = measured & ~in_fixation
        answers[between], confidence[between] = model.answer(wearer.frame_deg[between], frame_noise)
        separable = _separable(fixation_deg[known], taught[known], said[known])
        answers[~np.isin(answers, separable)] = ABSTAIN
        # A label such as "face" is no distance, so the eyes cannot contradict it.
        answers[~wearer.frames["auto"].isin([*labels, ""])] = ABSTAIN
        fit.classes = [labels[distance] for distance in separable]
        fit.held_out_correct = int((said[known] == taught[known]).sum())
        if mixed := [labels[distance] for distance in model.distances if distance not in separable]:
            fit.note = f"Held-out fixations do not set apart: {', '.join(mixed)}."

    opinions = {
        "vergence_label": np.array([*labels, ""])[answers],
        "vergence_confidence": np.where(answers == ABSTAIN, np.nan, confidence.round(3)),
    }
    return pd.DataFrame(opinions), fit


def _held_out_answers(angles_deg: Floats, distances: Ints, farthest: int) -> tuple[Ints, Floats]:
    """Folds follow time alone, so a fixation's own label cannot choose the model that judges it."""
    folds = np.arange(len(angles_deg)) % FOLDS
    answers, confidence = np.empty_like(distances), np.empty(len(distances))
    for fold in np.unique(folds):
        held = folds == fold
        model = _Model.fit(angles_deg[~held], distances[~held], farthest)
        answers[held], confidence[held] = model.answer(angles_deg[held])
    return answers, confidence


def _separable(angles_deg: Floats, distances: Ints, held_out: Ints) -> list[int]:
    """The distances that lie in their physical order and whose held-out answers are mostly right."""
    seen = np.unique(distances).tolist()
    separable = []
    for distance in seen:
        named = {truth: np.mean(held_out[distances == truth] == distance) for truth in seen}
        own, nearer, farther = (
            angles_deg[test(distances, distance)] for test in (np.equal, np.less, np.greater)
        )
        ordered = _clearly_above(nearer, own) and _clearly_above(own, farther)
        if ordered and named[distance] > MIN_CONFIDENCE * sum(named.values()):
            separable.append(distance)
    return separable


def _clearly_above(high: Floats, low: Floats) -> bool:
    """A one-sided t-test."""
    from scipy.stats import ttest_ind_from_stats  # slow to load, and only wearers with eye states need it

    if not len(high) or not len(low):
        return True
    groups = [(own.mean(), max(own.std(ddof=1), MIN_SPREAD_DEG), len(own)) for own in (high, low)]
    return bool(ttest_ind_from_stats(*groups[0], *groups[1], alternative="greater").pvalue < MAX_CHANCE)
