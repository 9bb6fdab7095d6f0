"""The one form in which every candidate is scored. A run's trial is a frame with a manual label."""

from dataclasses import dataclass, replace

import numpy as np

from gazerange.arrays import Bools, Floats, Ints
from gazerange.validation.outcomes import Outcome


@dataclass(frozen=True)
class Trials:
    """What one candidate did in one recording, or in one session of a table, in order of time."""

    session: str
    recording: str  # the same for every candidate run on it; "" for a table
    time_s: Floats  # from the start; NaN where unknown
    outcome: Ints
    no_target: Bools  # nothing should have been chosen
    score: Floats
    error_px: Floats
    error_deg: Floats
    exposure_s: float
    logged_activations: int | None  # None: count them from the outcomes
    reacquisition_s: Floats  # for each loss of tracking; NaN for one that never ended

    @property
    def false_activations(self) -> int:
        if self.logged_activations is not None:
            return self.logged_activations
        # A blink in the middle of one does not make it two.
        false = (self.no_target & (self.outcome == Outcome.WRONG))[self.outcome != Outcome.INVALID]
        return int((np.diff(false.astype(int), prepend=0) == 1).sum())

    def cut(self, threshold: float) -> "Trials":
        """As if every choice that scored below the threshold had not been made."""
        dropped = (self.outcome <= Outcome.WRONG) & (self.score < threshold)
        without_choice = np.where(self.no_target, Outcome.CORRECT, Outcome.ABSTAINED)
        return replace(self, outcome=np.where(dropped, without_choice, self.outcome))


def reacquisition_s(time_s: Floats, is_lost: Bools) -> Floats:
    """From the first lost sample to the next tracked one. Time before tracking first starts is no loss."""
    change = np.diff(is_lost.astype(int))
    losses, returns = np.flatnonzero(change == 1) + 1, np.flatnonzero(change == -1) + 1
    return np.append(time_s[returns], np.nan)[np.searchsorted(returns, losses)] - time_s[losses]
