"""Saving key presses to the run's files, whether they come from the live page or from a pack."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from filelock import FileLock
from pydantic import BaseModel, Field

from gazerange.errors import InputError
from gazerange.labels import Labels
from gazerange.runs.decisions import LAST_TIME_MS, Decision, read_decisions, write_decisions
from gazerange.runs.manual import manual_labels
from gazerange_annotate.worklist import span_of

LOCK_NAME = ".choices.lock"  # not the run's own lock, which labelling holds for hours


class SavedChoice(BaseModel):
    recording: str
    fixation_id: int
    label: str  # empty for a correction that is undone
    object: str = ""
    time: int = Field(default=0, ge=0, le=LAST_TIME_MS)  # ms since 1970; the first release's packs give none


class Choice(SavedChoice):
    span: str
    accepts: bool = False  # the reviewer took the label from the page, not from the picture


class Outcome(BaseModel):
    replaced: int = 0  # earlier labels that were changed
    outdated: int = 0  # choices that were left out, since a later one differs


@dataclass(frozen=True)
class ChoiceFiles:
    """One person's files. They are read afresh each time, since another server or a spreadsheet may write."""

    run_folder: Path
    path_of: Callable[[str], Path]
    fixations: dict[str, pd.DataFrame]  # both by recording
    labels: Labels
    are_corrections: bool = False

    def rows(self) -> list[SavedChoice]:
        return [
            SavedChoice(recording=name, fixation_id=key, label=one.label, object=one.object, time=one.time_ms)
            for name in self.fixations
            for key, one in self._read(name).items()
        ]

    def save(self, choices: Iterable[Choice], source: str) -> Outcome:
        """Add to the files, once every choice is known to belong to the run. The later decision wins."""
        by_recording: dict[str, list[Choice]] = {}
        for choice in choices:
            self._check(choice, source)
            by_recording.setdefault(choice.recording, []).append(choice)
        outcome = Outcome()
        with FileLock(self.run_folder / LOCK_NAME):
            # Every file is read first, so that a faulty one stops an import before anything changes.
            saved = {name: self._read(name) for name in by_recording}
            for name, decisions in saved.items():
                for choice in by_recording[name]:
                    _merge(choice, decisions, outcome)
                write_decisions(self.path_of(name), decisions, self.fixations[name], self.are_corrections)
        return outcome

    def _check(self, choice: Choice, source: str) -> None:
        if not self._belongs(choice):
            raise InputError(
                f"{source}: the run has no fixation {choice.fixation_id} of '{choice.recording}' at that "
                "time. These labels were made for another run, or for other fixations."
            )
        answers = manual_labels(self.labels)
        is_undo = self.are_corrections and not choice.label
        if choice.label not in answers and not is_undo:
            raise InputError(
                f"{source}: the run has no label '{choice.label}', only {', '.join(answers)}. "
                "These labels were made for another scene."
            )

    def _belongs(self, choice: Choice) -> bool:
        """Whether it is about one of the run's fixations, at the same time."""
        if (table := self.fixations.get(choice.recording)) is None:
            return False
        rows = table["fixation_id"].to_numpy("int64") == choice.fixation_id
        starts, ends = table["start_timestamp"].to_numpy()[rows], table["end_timestamp"].to_numpy()[rows]
        return choice.span in map(span_of, starts, ends)

    def _read(self, name: str) -> dict[int, Decision]:
        return read_decisions(self.path_of(name), self.fixations[name], self.labels)


def _merge(choice: Choice, decisions: dict[int, Decision], outcome: Outcome) -> None:
    """On a tie the file's label stays: it is the same decision, or else someone has retyped it."""
    saved = decisions.get(choice.fixation_id)
    differs = saved is not None and (saved.label, saved.object) != (choice.label, choice.object)
    if saved is None or choice.time > saved.time_ms:
        decisions[choice.fixation_id] = Decision(choice.label, choice.object, choice.time)
        outcome.replaced += differs
    else:
        outcome.outdated += differs
