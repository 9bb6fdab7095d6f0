"""All that validation reads of one recording in a run."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from gazerange.arrays import Bools, Ints
from gazerange.labels import Labels, are_distances
from gazerange.runs.label_sets import labels_of
from gazerange.runs.run import Run
from gazerange.validation.coding import Coding, automatic_codes
from gazerange.validation.manual_labels import manual_coding

FRAME_COLUMNS = ("timestamp", "auto", "reason", "vergence_label")


@dataclass(frozen=True)
class RunLabels:
    participant: str
    labels: Labels
    frames: pd.DataFrame
    auto: Ints
    vergence: Ints
    outside_task: Bools
    manual: Coding | None

    @classmethod
    def read(cls, run: Run, name: str, manual_files: dict[str, Path] | None) -> "RunLabels":
        """Without manual files, `frames` has the `fixation_id` that a table of labels by frame needs."""
        frames = run.frame_labels(name, *FRAME_COLUMNS, *(() if manual_files else ["fixation_id"]))
        return cls(
            participant=run.entry(name).participant or name,
            labels=labels_of(run),
            frames=frames,
            auto=automatic_codes(frames["auto"], labels_of(run)),
            vergence=automatic_codes(frames["vergence_label"], labels_of(run)),
            outside_task=(frames["reason"] == "outside_task").to_numpy(),
            manual=manual_coding(run, name, manual_files, frames) if manual_files else None,
        )

    def digest(self) -> str:
        """Of the labels, not of their files' bytes, which a review or a spreadsheet rewrites."""
        arrays = [self.auto.astype(np.int8), self.vergence.astype(np.int8), self.outside_task]
        if self.manual:
            arrays += [self.manual.votes.astype(np.int8), self.manual.unit_of_frame.astype(np.int32)]
        else:
            arrays += [
                self.frames[key].to_numpy(np.int64, na_value=-1) for key in ("timestamp", "fixation_id")
            ]
        own_labels = () if are_distances(self.labels) else self.labels  # which the codes do not show
        names = repr([self.participant, self.manual and self.manual.annotators, *own_labels]).encode()
        return hashlib.sha256(b"".join([names, *(array.tobytes() for array in arrays)])).hexdigest()
