"""Reading and writing a run folder."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from gazerange.errors import InputError, suggestion
from gazerange.files import read_text, write_text
from gazerange.recordings.discovery import open_recording
from gazerange.recordings.recording import Recording
from gazerange.runs.columns import FIXATION_COLUMNS, FRAME_COLUMNS
from gazerange.runs.manifest import FORMAT_VERSION, Manifest, RecordingEntry
from gazerange.scenes.loading import validated
from gazerange.tables import Column, read_table, write_table

MANIFEST_NAME = "run.json"
FRAME_TABLE_NAME = "frame_labels.csv"
FIXATION_TABLE_NAME = "fixation_labels.csv"


@dataclass(frozen=True)
class Run:
    folder: Path
    manifest: Manifest

    @classmethod
    def open(cls, run: "str | Path | Run") -> "Run":
        if isinstance(run, Run):
            return run
        path = Path(run) / MANIFEST_NAME
        if not path.is_file():
            raise InputError(f"{run}: not a run (no {MANIFEST_NAME}). `gazerange label` makes one.")
        try:
            given = json.loads(read_text(path))
        except json.JSONDecodeError as error:
            raise InputError(f"{path}: not valid JSON: {error}") from None
        if isinstance(given, dict) and given.get("format_version") != FORMAT_VERSION:
            raise InputError(
                f"{path}: unknown format version {given.get('format_version')}. Upgrade gazerange."
            )
        return cls(Path(run).resolve(), validated(given, Manifest, str(path)))

    @property
    def recordings(self) -> dict[str, RecordingEntry]:
        """The recordings that have tables."""
        return {name: entry for name, entry in self.manifest.recordings.items() if entry.error is None}

    def entry(self, name: str) -> RecordingEntry:
        if name not in self.recordings:
            raise InputError(f"{self.folder}: no recording '{name}'. {suggestion(name, self.recordings)}")
        return self.recordings[name]

    def open_recording(self, name: str) -> Recording:
        """The source recording, with the gaze where the run had it."""
        entry = self.entry(name)
        return open_recording(entry.path).with_gaze_offset(entry.gaze_offset_px)

    def check_frames(self, name: str, recording: Recording) -> None:
        """Refuse a recording whose pictures the rows no longer describe."""
        if not np.array_equal(recording.frame_times_ns, self.frame_labels(name, "timestamp")["timestamp"]):
            raise InputError(
                f"{recording.path}: its frames are not those that were labelled. Label it again."
            )

    def frame_labels(self, name: str, *columns: str) -> pd.DataFrame:
        """One row for each frame; naming columns reads only those."""
        return _read(self.folder / name / FRAME_TABLE_NAME, FRAME_COLUMNS, columns)

    def fixation_labels(self, name: str, *columns: str) -> pd.DataFrame:
        """One row for each fixation; naming columns reads only those."""
        return _read(self.folder / name / FIXATION_TABLE_NAME, FIXATION_COLUMNS, columns)

    def fixation_spans(self, name: str) -> pd.DataFrame:
        """The run's fixations, in the form of `Recording.fixations`."""
        columns = {"fixation_id": "fixation_id", "start_timestamp": "start_ns", "end_timestamp": "end_ns"}
        return self.fixation_labels(name, *columns).rename(columns=columns)

    def write_tables(self, name: str, frames: pd.DataFrame, fixations: pd.DataFrame) -> None:
        write_table(self.folder / name / FRAME_TABLE_NAME, frames[list(FRAME_COLUMNS)])
        write_table(self.folder / name / FIXATION_TABLE_NAME, fixations[list(FIXATION_COLUMNS)])

    def write_manifest(self) -> None:
        write_text(self.folder / MANIFEST_NAME, self.manifest.model_dump_json(indent=2) + "\n")


def _read(path: Path, known: dict[str, Column], wanted: tuple[str, ...]) -> pd.DataFrame:
    return read_table(path, {column: known[column] for column in wanted or known})
