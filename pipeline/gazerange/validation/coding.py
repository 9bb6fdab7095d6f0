"""What people said about one recording, lined up with its frames."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from gazerange.arrays import Bools, Ints
from gazerange.labels import Labels
from gazerange.times import NO_MATCH, containing_interval

# A label's code is its position among the scene's. The next is `none` or, for automatic labels, unassigned.
MISSING = -1  # skipped, never labelled, or a tied vote


def answer_codes(labels: Labels) -> dict[str, int]:
    return {label: code for code, label in enumerate((*labels, "none"))} | {"skip": MISSING}


@dataclass(frozen=True)
class Coding:
    labels: Labels
    annotators: list[str]
    votes: Ints  # units x annotators
    unit_name: str  # "fixations" or "frames"
    unit_of_frame: Ints  # NO_MATCH for a frame that no unit covers
    cluster_of_unit: Ints  # what the bootstrap resamples; never single frames

    @cached_property
    def counts(self) -> Ints:
        """Units x categories: how many annotators chose each."""
        return (self.votes.T[:, None] == np.arange(len(self.labels) + 1)[:, None]).sum(axis=0).T

    @cached_property
    def rated(self) -> Bools:
        return self.counts.sum(axis=1) > 0

    @cached_property
    def majority(self) -> Ints:
        leading = self.counts == self.counts.max(axis=1, keepdims=True)
        return np.where(leading.sum(axis=1) == 1, leading.argmax(axis=1), MISSING)

    def on_frames(self, by_unit: Ints) -> Ints:
        return np.append(by_unit, MISSING)[self.unit_of_frame]

    def frames_of(self, chosen_units: Bools) -> Bools:
        return np.append(chosen_units, False)[self.unit_of_frame]


def automatic_codes(cells: pd.Series, labels: Labels) -> Ints:
    rows, words = pd.factorize(cells)
    return np.array([labels.index(word) if word in labels else len(labels) for word in words], np.int64)[rows]


def fixation_coding(
    labels: Labels, annotators: list[str], votes: Ints, fixations: pd.DataFrame, frame_times_ns: pd.Series
) -> Coding:
    """From fixations x annotators of codes, in order of time. A label covers every frame of its fixation."""
    return Coding(
        labels=labels,
        annotators=annotators,
        votes=votes,
        unit_name="fixations",
        unit_of_frame=containing_interval(
            frame_times_ns, fixations["start_timestamp"], fixations["end_timestamp"]
        ),
        cluster_of_unit=np.arange(len(votes)),
    )


def frame_coding(labels: Labels, annotators: list[str], votes: Ints, frames: pd.DataFrame) -> Coding:
    """From frames x annotators of codes. Labels that were plainly given by fixation are counted so."""
    ids = frames.get("fixation_id", pd.Series(pd.NA, index=frames.index, dtype="Int64"))
    fixation = pd.factorize(ids)[0]
    outside = fixation == NO_MATCH
    new_fixation = np.diff(fixation, prepend=NO_MATCH - 1) != 0
    new_labels = np.diff(votes, axis=0, prepend=MISSING - 1).any(axis=1)
    if (votes[outside] == MISSING).all() and not (new_labels & ~new_fixation).any():
        stretch = np.cumsum(new_fixation) - 1
        return Coding(
            labels, annotators, votes[new_fixation], "fixations", stretch, np.arange(new_fixation.sum())
        )
    # Where there is no fixation to resample, a stretch of unchanging manual labels stands in for one.
    stretch = np.cumsum(new_fixation | (new_labels & outside)) - 1
    return Coding(labels, annotators, votes, "frames", np.arange(len(votes)), stretch)
