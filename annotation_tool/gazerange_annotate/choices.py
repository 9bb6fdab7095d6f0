"""Saving key presses to the run's files, whether they come from the live page or from a pack."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from filelock import FileLock
from pydantic import BaseModel

from gazerange.errors import InputError
from gazerange.labels import Labels
from gazerange.runs.manual import manual_labels, read_fixation_choices, write_fixation_choices
from gazerange_annotate.worklist import span_of

LOCK_NAME = ".choices.lock"  # not the run's own lock, which labelling holds for hours


class Choice(BaseModel):
    recording: str
    fixation_id: int
    span: str
    label: str


@dataclass(frozen=True)
class ChoiceFiles:
    """One person's files. They are read afresh each time, since another server or a spreadsheet may write."""

    run_folder: Path
    path_of: Callable[[str], Path]
    fixations: dict[str, pd.DataFrame]  # both by recording
    labels: Labels

    def rows(self) -> list[tuple[str, int, str]]:
        """The recording, fixation id and label of all that is saved."""
        return [(name, key, label) for name in self.fixations for key, label in self._read(name).items()]

    def belongs(self, choice: Choice) -> bool:
        """Whether it is about one of the run's fixations, at the same time."""
        if (table := self.fixations.get(choice.recording)) is None:
            return False
        rows = table["fixation_id"].to_numpy("int64") == choice.fixation_id
        starts, ends = table["start_timestamp"].to_numpy()[rows], table["end_timestamp"].to_numpy()[rows]
        return choice.span in map(span_of, starts, ends)

    def save(self, choices: Iterable[Choice], source: str) -> None:
        """Add to the files, once every choice is known to belong to the run."""
        answers = manual_labels(self.labels)
        labels: dict[str, dict[int, str]] = {}
        for choice in choices:
            if not self.belongs(choice):
                raise InputError(
                    f"{source}: the run has no fixation {choice.fixation_id} of '{choice.recording}' at that "
                    "time. These labels were made for another run, or for other fixations."
                )
            if choice.label not in answers:
                raise InputError(
                    f"{source}: the run has no label '{choice.label}', only {', '.join(answers)}. "
                    "These labels were made for another scene."
                )
            labels.setdefault(choice.recording, {})[choice.fixation_id] = choice.label
        with FileLock(self.run_folder / LOCK_NAME):
            # Every file is read first, so that a faulty one stops an import before anything changes.
            merged = {name: self._read(name) | new for name, new in labels.items()}
            for name, its_labels in merged.items():
                write_fixation_choices(self.path_of(name), its_labels, self.fixations[name])

    def _read(self, name: str) -> dict[int, str]:
        path = self.path_of(name)
        return read_fixation_choices(path, self.fixations[name], self.labels) if path.exists() else {}
