"""Finding each recording's trials, from its events or from a table of conditions."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gazerange.arrays import Ints
from gazerange.errors import InputError, explain, suggestion
from gazerange.files import sha256_of
from gazerange.rules.events import closing_ends_ns, comparable_name, paired_ends_ns, times_by_name
from gazerange.runs.hashes import name_within
from gazerange.runs.manifest import RecordingEntry
from gazerange.runs.run import Run
from gazerange.summaries.results import ALL, Notice
from gazerange.summaries.settings import ConditionRow
from gazerange.times import NS_PER_S

EVENT_FILES = ("events.csv", "events.json", "event.t*", "annotation*")
# Neon writes recording.end and no recording.start, and the task may have one of its events alone.
MAY_BE_UNPAIRED = ("recording", "task")
OTHER_SPELLING = re.compile("[ _-]start$", re.IGNORECASE)
NO_CONDITION = "Some start or end events mark no condition"
NO_TIMES = np.array([], np.int64)

Events = Mapping[str, Sequence[int]]  # times in ns, by name


class Trial(NamedTuple):
    """It holds the frames from its start up to, but not at, its end."""

    condition: str
    number: int
    start_ns: int
    end_ns: int


class Conditions:
    """A run's conditions. Names are matched in any case, and spelt as they first appear."""

    def __init__(self, run: Run, table: list[ConditionRow] | None) -> None:
        self.run, self.from_table = run, table is not None
        self.notices: list[Notice] = []
        self.events = {name: self._events_of(name) for name in run.recordings}
        spellings = [event.strip() for events in self.events.values() for event in events]
        self.event_names = {comparable_name(event): event for event in reversed(spellings)}
        self.rows = list(self._rows_from_events(spellings)) if table is None else table
        self._spelling = {comparable_name(row.condition): row.condition for row in reversed(self.rows)}

    @property
    def names(self) -> list[str]:
        return [ALL, *dict.fromkeys(self._spelling[comparable_name(row.condition)] for row in self.rows)]

    def refuse_unknown_events(self) -> None:
        """An event that no recording has is a slip in the table."""
        for event in (event for row in self.rows for event in row.events or ()):
            if comparable_name(event) not in self.event_names:
                remedy = suggestion(event, self.event_names.values())
                if event[0].isdigit():
                    remedy += " For times in seconds, call the columns start_s and end_s."
                remedy += "".join(f" {notice}" for notice in self.notices[:1])
                raise InputError(f"No recording has the event '{event}', which the conditions name. {remedy}")

    def trials(self, name: str, frames_ns: Ints) -> list[Trial]:
        """A condition whose trials are in doubt is left out of this recording, with an error."""
        times_ns: dict[str, Ints] = defaultdict(lambda: NO_TIMES)
        for event, found_ns in self.events[name].items():
            times_ns[comparable_name(event)] = np.union1d(times_ns[comparable_name(event)], found_ns)
        rows, participant = defaultdict(list), self.run.entry(name).participant
        for row in self.rows:
            if row.recording in ("", name) and row.participant in ("", participant):
                rows[self._spelling[comparable_name(row.condition)]].append(row)
        trials = []
        for condition, own in rows.items():
            try:
                spans = sorted(span for row in own for span in self._spans(row, times_ns, frames_ns))
                if any(later[0] < earlier[1] for earlier, later in pairwise(spans)):
                    raise InputError("two of its trials overlap, so their time would count twice.")
                trials += [Trial(condition, number, *span) for number, span in enumerate(spans, 1)]
            except InputError as error:
                cause = f"In '{condition}', {error}"
                self.notices.append(Notice(name, "has a condition that is left out", cause, is_error=True))
        return trials

    def _spans(
        self, row: ConditionRow, times_ns: Mapping[str, Ints], frames_ns: Ints
    ) -> list[tuple[int, int]]:
        if row.times_s:
            start_ns, end_ns = (int(frames_ns[0]) + round(time_s * NS_PER_S) for time_s in row.times_s)
            if start_ns > frames_ns[-1]:
                raise InputError(f"a trial starts at {row.times_s[0]:g} s, after the last frame.")
            return [(start_ns, end_ns)]
        if not row.events:
            return [(int(frames_ns[0]), int(frames_ns[-1]) + 1)]
        start, end = row.events
        starts_ns, ends_ns = times_ns[comparable_name(start)], times_ns[comparable_name(end)]
        if not self.from_table and bool(len(starts_ns)) != bool(len(ends_ns)):
            if comparable_name(row.condition) in MAY_BE_UNPAIRED:
                return []
            raise InputError(f"there is only one of the events '{start}' and '{end}'. Add the other.")
        if not len(starts_ns):
            return []
        # In a table, conditions may share the name of their end.
        ends_of = closing_ends_ns if self.from_table else paired_ends_ns
        closing_ns = ends_of(start, starts_ns, end, ends_ns, frames_ns)
        return list(zip(starts_ns.tolist(), closing_ns.tolist(), strict=True))

    def _rows_from_events(self, spellings: list[str]) -> Iterator[ConditionRow]:
        named: dict[str, str] = {}
        for name, _, edge in (event.rpartition(".") for event in spellings):
            if edge.casefold() in ("start", "end"):
                named.setdefault(comparable_name(name), name)
        if lookalike := next(filter(OTHER_SPELLING.search, spellings), None):
            cause = f"'{lookalike}' is not of the form NAME.start. --conditions can pair any two."
            self.notices.append(Notice("", NO_CONDITION, cause))
        for word, name in named.items():
            events = f"{name}.start", f"{name}.end"
            if word not in ("", ALL) and all(comparable_name(event) in self.event_names for event in events):
                yield ConditionRow(condition=name, events=events)
            elif word not in MAY_BE_UNPAIRED:
                need = "another name" if word in ("", ALL) else "both events"
                cause = f"'{events[0]}' and '{events[1]}' need {need}. --conditions can pair any two."
                self.notices.append(Notice("", NO_CONDITION, cause))

    def _events_of(self, name: str) -> Events:
        """Those that the run keeps, since a recording is slow to open and may be out of reach."""
        entry = self.run.entry(name)
        try:
            if entry.events is None or _events_have_changed(entry):
                return times_by_name(self.run.open_recording(name).events)
        except (InputError, OSError) as error:
            what = "has no events that can be read" if entry.events is None else "keeps its earlier events"
            self.notices.append(Notice(name, what, explain(error)))
        return entry.events or {}


def _events_have_changed(entry: RecordingEntry) -> bool:
    files = (path for pattern in EVENT_FILES for path in entry.path.rglob(pattern) if path.is_file())
    return any(sha256_of(path) != entry.sha256.get(name_within(path, entry.path)) for path in files)
