"""One wearer's frames and fixations, as both fits take them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from gazerange.arrays import Bools, Floats, Ints
from gazerange.times import NO_MATCH

FOLDS = 20
MIN_FIXATIONS = 5
MAX_CHANCE = 0.001  # that noise alone passes for a fit


@dataclass(frozen=True)
class WearerVergence:
    frames: pd.DataFrame
    frame_deg: Floats  # NaN where the eyes were not measured
    frame_fixation: Ints  # a row of `fixations`, or NO_MATCH, as it is wherever `frame_deg` is NaN
    fixations: pd.DataFrame  # recording, angle_deg; label and distance_m, which are NaN unless confident

    @classmethod
    def of(cls, frames: pd.DataFrame) -> "WearerVergence":
        """`frames` has recording, fixation_id, vergence_deg, auto, distance_m and confident."""
        rows = frames.assign(
            fixation_id=frames["fixation_id"].where(frames["vergence_deg"].notna()),
            # Confidence is judged over a whole fixation, so its confident frames have one label.
            auto=frames["auto"].where(frames["confident"]),
            distance_m=frames["distance_m"].where(frames["confident"]),
        )
        groups = rows.groupby(["recording", "fixation_id"])
        fixations = groups.agg(
            angle_deg=("vergence_deg", "median"), label=("auto", "first"), distance_m=("distance_m", "median")
        )
        return cls(
            frames,
            frames["vergence_deg"].to_numpy(float),
            np.asarray(groups.ngroup().fillna(NO_MATCH), np.int64),
            fixations.reset_index(),
        )

    @property
    def in_fixation(self) -> Bools:
        return self.frame_fixation != NO_MATCH
