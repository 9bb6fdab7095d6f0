"""What people said of a recording's fixations in `annotate`, blind and at random."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from gazerange.arrays import Bools, Floats, Ints
from gazerange.errors import InputError
from gazerange.runs.label_sets import labels_of
from gazerange.runs.manual import read_fixation_choices
from gazerange.runs.run import Run
from gazerange.runs.sample import Sample, stored_sample
from gazerange.runs.taught import taught_fixations
from gazerange.summaries.dwells import TimedFrames
from gazerange.summaries.results import Notice
from gazerange.validation.coding import MISSING, Coding, answer_codes
from gazerange.validation.manual_labels import manual_files

MAX_UNEVENNESS = 1.95  # Kolmogorov's statistic, which a random choice passes 999 times in 1,000


@dataclass(frozen=True)
class CodedTime:
    """One recording's part in one condition. Seconds are by automatic label, with unassigned last."""

    automatic_s: Floats  # of all its frames
    drawable_s: float  # of those in fixations that could have been drawn
    fixations: int  # how many those are
    answers: Ints  # by coded fixation
    coded_s: Floats  # coded fixations x labels


@dataclass(frozen=True)
class RecordingSample:
    """The fixations that could have been drawn: those with frames in the task that were not taught."""

    fixation_of_frame: Ints  # for each frame in the task: its fixation's place in `answers`, or -1
    answers: Ints  # the coders' majority, or MISSING

    def within(self, frames: TimedFrames, rows: Ints, labels: int) -> CodedTime:
        """`frames` have the automatic labels, and `rows` picks a condition's."""
        frames, fixation = frames.taken(rows), self.fixation_of_frame[rows]
        # One is added so that frames without a fixation or a label have a row and a column.
        cells = (fixation + 1) * (labels + 1) + frames.category + 1
        table = np.bincount(cells, frames.seconds, (len(self.answers) + 1) * (labels + 1))
        table = np.roll(table.reshape(-1, labels + 1), -1, axis=1)
        automatic_s, seconds = table.sum(axis=0), table[1:]
        present = seconds.any(axis=1)
        coded = present & (self.answers != MISSING)
        return CodedTime(automatic_s, seconds.sum(), int(present.sum()), self.answers[coded], seconds[coded])


class BlindCodes:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.notices: list[Notice] = []
        self.coders: set[str] = set()
        self.files: dict[str, dict[str, Path]] = {}
        self.drawn: Sample | None = None
        try:
            self.drawn = stored_sample(run)
            self.files = manual_files(run)
        except InputError as error:
            self.notices.append(Notice("", "The blind codes cannot be read", str(error), is_error=True))

    def of_recording(self, name: str, fixation_ids: pd.Series) -> RecordingSample:
        """`fixation_ids` are those of its frames in the task."""
        # A taught fixation's label was fitted to a person's answer, so it says nothing of the others.
        taught = taught_fixations(self.run, name) if self.files else set()
        if taught:
            fixation_ids = fixation_ids.mask(fixation_ids.isin(taught))
        fixation_of_frame, ids = pd.factorize(fixation_ids)
        answers = np.full(len(ids), MISSING)
        if self.files and self.drawn and self.drawn.fixations.get(name) and name not in self.files:
            self.notices.append(Notice("", "Some recordings of the blind sample have no codes yet"))
        try:
            if name in self.files:
                answers = self._answers(name, ids.to_numpy(np.int64), taught)
        except InputError as error:
            self.notices.append(
                Notice(name, "has blind codes that cannot be read", str(error), is_error=True)
            )
        return RecordingSample(fixation_of_frame, answers)

    def _answers(self, name: str, ids: Ints, taught: set[int]) -> Ints:
        labels, files = labels_of(self.run), self.files[name]
        fixations = self.run.fixation_labels(name, "fixation_id", "start_timestamp", "end_timestamp")
        choices = [read_fixation_choices(path, fixations, labels) for path in files.values()]
        drawn = np.isin(ids, self.drawn.fixations.get(name, []) if self.drawn else ids)
        answered = np.isin(ids, [fixation for chosen in choices for fixation in chosen])
        if not _is_spread(answered[drawn]):
            remedy = "Finish them, or draw a smaller sample with `gazerange annotate --fixations N`."
            self.notices.append(Notice(name, "has codes of only a part of it, which are not used", remedy))
            return np.full(len(ids), MISSING)
        if self.drawn is None and not answered.all():
            self.notices.append(Notice("", "No sample was drawn, so the coded fixations are taken as random"))
        if lost := len(taught & {fixation for chosen in choices for fixation in chosen}):
            cause = f"It has {lost:,}. If they were taught because they were wrong, errors are undercounted."
            self.notices.append(Notice(name, "has codes of taught fixations, which are not used", cause))

        code_of, used = answer_codes(labels), drawn & answered
        votes = np.full((len(ids), len(choices)), MISSING)
        for coder, chosen in enumerate(choices):
            votes[used, coder] = [code_of[chosen.get(fixation, "skip")] for fixation in ids[used].tolist()]
        self.coders.update(coder for coder, own in zip(files, votes.T, strict=True) if (own != MISSING).any())
        units = np.arange(len(ids))
        return Coding(labels, list(files), votes, "fixations", units, units).majority


def _is_spread(answered: Bools) -> bool:
    """False where those answered are bunched in time, as when a coder stops part of the way through."""
    count, offered = answered.sum(), len(answered)
    if count in (0, offered):
        return True
    unevenness = abs(answered.cumsum() / count - np.arange(1, offered + 1) / offered).max()
    return bool(unevenness * np.sqrt(count / (1 - count / offered)) < MAX_UNEVENNESS)
