"""A second opinion on distance from one wearer's signed vergence. docs/vergence.md gives the method."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.special import softmax, stdtr

from gazerange.arrays import Floats, Ints
from gazerange.labels import DISTANCES, are_distances
from gazerange.runs.manifest import VergenceFit
from gazerange.vergence.angles import frame_vergence_deg as frame_vergence_deg

# Distances are numbered as in DISTANCES, so that vergence falls as the number rises.
NEAR, FAR = 0, len(DISTANCES) - 1
ABSTAIN = -1
FOLDS = 20
MIN_FIXATIONS = 5
MIN_CONFIDENCE = 0.75  # asked of each answer, and of a distance's held-out answers together
MAX_CHANCE = 0.001
MIN_SPREAD_DEG = 0.1
POOLED_WEIGHT = 4  # a distance's spread starts from this many fixations' worth of the pooled spread


@dataclass(frozen=True)
class _Model:
    """A Student-t distribution of fixation vergence for each distance that was seen."""

    distances: Ints
    centres_deg: Floats
    variances: Floats
    freedom: int

    @classmethod
    def fit(cls, angles_deg: Floats, distances: Ints) -> "_Model":
        seen, group, counts = np.unique(distances, return_inverse=True, return_counts=True)
        centres = np.array([np.median(angles_deg[distances == distance]) for distance in seen])
        residuals = abs(angles_deg - centres[group])
        # Capped, so that a few wrong picture labels do not widen a distance.
        squares = np.minimum(residuals, np.quantile(residuals, 0.9, method="higher")) ** 2
        freedom = max(len(angles_deg) - len(seen), 1)
        pooled = max(squares.sum() / freedom, MIN_SPREAD_DEG**2)
        variances = (np.bincount(group, squares) + POOLED_WEIGHT * pooled) / (counts - 1 + POOLED_WEIGHT)
        return cls(seen, centres, variances * (1 + 1 / counts), freedom)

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
        could_be_other = np.where(offset > 0, distance != NEAR, distance != FAR)
        unfamiliar = could_be_other & (stdtr(self.freedom, -abs(offset)) < MAX_CHANCE)
        sure = (confidence >= MIN_CONFIDENCE) & ~unfamiliar & (len(self.distances) > 1)
        return np.where(sure, distance, ABSTAIN), confidence


def second_opinion(
    tables: dict[str, pd.DataFrame], labels: Iterable[str] = DISTANCES
) -> tuple[dict[str, pd.DataFrame], VergenceFit]:
    """`vergence_label` and `vergence_confidence` for every frame of one wearer's recordings.

    Each table has a row per frame with `vergence_deg`, `auto`, `fixation_id` and `confident`.
    """
    frames = pd.concat(tables, names=["recording", "row"]).reset_index()
    angles_deg = frames["vergence_deg"].to_numpy(float)
    measured = np.isfinite(angles_deg)
    in_fixation = measured & frames["fixation_id"].notna().to_numpy()
    fixation = frames[in_fixation].groupby(["recording", "fixation_id"]).ngroup().to_numpy()
    fixation_deg = pd.Series(angles_deg[in_fixation]).groupby(fixation).median().to_numpy()
    taught = _picture_distances(frames[in_fixation], fixation)
    known = np.flatnonzero(taught != ABSTAIN)

    answers, confidence = np.full(len(frames), ABSTAIN), np.full(len(frames), np.nan)
    fit = VergenceFit(fixations=len(known))
    if not are_distances(labels):
        fit = VergenceFit(fixations=0, note="The scene has its own labels, which need not be distances.")
    elif not measured.any():
        fit.note = "There are no eye states."
    elif len(known) < MIN_FIXATIONS or len(set(taught[known])) < 2:
        fit.note = (
            f"It needs {MIN_FIXATIONS} confidently labelled fixations, with two at each of two distances."
        )
    else:
        model = _Model.fit(fixation_deg[known], taught[known])
        said, sureness = model.answer(fixation_deg)
        said[known], sureness[known] = _held_out_answers(fixation_deg[known], taught[known])
        answers[in_fixation], confidence[in_fixation] = said[fixation], sureness[fixation]
        frame_noise = float(np.var(angles_deg[in_fixation] - fixation_deg[fixation]))
        between = measured & ~in_fixation
        answers[between], confidence[between] = model.answer(angles_deg[between], frame_noise)
        separable = _separable(fixation_deg[known], taught[known], said[known])
        answers[~np.isin(answers, separable)] = ABSTAIN
        fit.classes = [DISTANCES[distance] for distance in separable]
        fit.held_out_correct = int((said[known] == taught[known]).sum())
        if mixed := [DISTANCES[distance] for distance in model.distances if distance not in separable]:
            fit.note = f"Held-out fixations do not set apart: {', '.join(mixed)}."

    opinions = {
        "vergence_label": np.array([*DISTANCES, ""])[answers],
        "vergence_confidence": np.where(answers == ABSTAIN, np.nan, confidence.round(3)),
    }
    bounds = pairwise(np.cumsum([0, *map(len, tables.values())]))
    return {
        name: pd.DataFrame({column: values[start:end] for column, values in opinions.items()}, table.index)
        for (name, table), (start, end) in zip(tables.items(), bounds, strict=True)
    }, fit


def _picture_distances(frames: pd.DataFrame, fixation: Ints) -> Ints:
    """For each fixation, the distance that most of its frames confidently have, or ABSTAIN."""
    taught = np.full(len(np.unique(fixation)), ABSTAIN)
    for number, distance in enumerate(DISTANCES):
        votes = (frames["confident"] & (frames["auto"] == distance)).to_numpy(float)
        most = np.bincount(fixation, votes) > np.bincount(fixation) / 2
        if most.sum() >= 2:  # one alone cannot be held out
            taught[most] = number
    return taught


def _held_out_answers(angles_deg: Floats, distances: Ints) -> tuple[Ints, Floats]:
    """Folds follow time alone, so a fixation's own label cannot choose the model that judges it."""
    folds = np.arange(len(angles_deg)) % FOLDS
    answers, confidence = np.empty_like(distances), np.empty(len(distances))
    for fold in np.unique(folds):
        held = folds == fold
        answers[held], confidence[held] = _Model.fit(angles_deg[~held], distances[~held]).answer(
            angles_deg[held]
        )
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
