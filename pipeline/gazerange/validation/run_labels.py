"""All that scoring reads of one recording in a run."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from gazerange.arrays import Bools, Ints
from gazerange.labels import Labels, are_distances
from gazerange.runs.label_sets import labels_of
from gazerange.runs.run import Run
from gazerange.runs.taught import taught_frames
from gazerange.validation.coding import Coding, automatic_codes
from gazerange.validation.manual_labels import manual_coding
from gazerange.validation.outcomes import LOST_REASONS

FRAME_COLUMNS = ("timestamp", "auto", "reason", "vergence_label")
COLUMNS_FOR_REFERENCE = ("fixation_id", "distance_m")


@dataclass(frozen=True)
class RunLabels:
    participant: str
    labels: Labels
    frames: pd.DataFrame
    auto: Ints
    vergence: Ints
    outside_task: Bools
    is_lost: Bools
    taught: Bools
    manual: Coding | None

    @classmethod
    def read(
        cls, run: Run, name: str, manual_files: dict[str, Path] | None, *more_columns: str
    ) -> "RunLabels":
        """Without manual files, `frames` has the columns that scoring against a reference needs."""
        columns = (*FRAME_COLUMNS, *more_columns, *(() if manual_files else COLUMNS_FOR_REFERENCE))
        frames = run.frame_labels(name, *columns)
        return cls(
            participant=run.entry(name).participant or name,
            labels=labels_of(run),
            frames=frames,
            auto=automatic_codes(frames["auto"], labels_of(run)),
            vergence=automatic_codes(frames["vergence_label"], labels_of(run)),
            outside_task=(frames["reason"] == "outside_task").to_numpy(),
            is_lost=frames["reason"].isin(LOST_REASONS).to_numpy(),
            taught=taught_frames(run, name),
            manual=manual_coding(run, name, manual_files, frames) if manual_files else None,
        )

    def digest(self) -> str:
        """Of the labels, not of their files' bytes, which a review or a spreadsheet rewrites."""
        arrays = [self.auto.astype(np.int8), self.vergence.astype(np.int8), self.outside_task]
        arrays.append(np.flatnonzero(self.taught).astype(np.int32))
        if self.manual:
            arrays += [self.manual.votes.astype(np.int8), self.manual.unit_of_frame.astype(np.int32)]
        else:
            arrays += [
                self.frames[key].to_numpy(np.int64, na_value=-1) for key in ("timestamp", "fixation_id")
            ]
            arrays.append(self.frames["distance_m"].dropna().to_numpy())
        own_labels = () if are_distances(self.labels) else self.labels  # which the codes do not show
        names = repr([self.participant, self.manual and self.manual.annotators, *own_labels]).encode()
        return hashlib.sha256(b"".join([names, *(array.tobytes() for array in arrays)])).hexdigest()
