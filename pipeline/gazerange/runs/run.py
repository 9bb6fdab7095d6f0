"""Reading a run folder."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from gazerange.cache import Cache
from gazerange.errors import InputError, suggestion
from gazerange.recordings.discovery import open_recording
from gazerange.recordings.recording import Recording
from gazerange.runs.columns import FIXATION_COLUMNS, FRAME_COLUMNS, SPAN_COLUMNS
from gazerange.runs.hashes import are_other_videos, recording_hashes
from gazerange.runs.layout import FIXATION_TABLE_NAME, FRAME_TABLE_NAME, LOCK_NAME, MANIFEST_NAME
from gazerange.runs.manifest import Manifest, RecordingEntry
from gazerange.runs.manifest_file import read_manifest, write_manifest
from gazerange.runs.publishing import finish_publishing, is_half_published
from gazerange.tables import Column, read_table, write_table


@dataclass(frozen=True)
class Run:
    folder: Path
    manifest: Manifest

    @classmethod
    def open(cls, run: "str | Path | Run") -> "Run":
        if isinstance(run, Run):
            return run
        folder = Path(run).resolve()
        if is_half_published(folder):
            finish_publishing(folder)
        if (folder / MANIFEST_NAME).is_file():
            return cls(folder, read_manifest(folder))
        if (folder / LOCK_NAME).exists():
            raise InputError(f"{run}: its labelling is unfinished. The same `gazerange label` resumes it.")
        raise InputError(f"{run}: not a run (no {MANIFEST_NAME}). `gazerange label` makes one.")

    @property
    def recordings(self) -> dict[str, RecordingEntry]:
        """The recordings that have tables."""
        return {name: entry for name, entry in self.manifest.recordings.items() if entry.error is None}

    @property
    def cache(self) -> Cache:
        return Cache(self.folder / self.manifest.store)

    def entry(self, name: str) -> RecordingEntry:
        if name not in self.recordings:
            raise InputError(f"{self.folder}: no recording '{name}'. {suggestion(name, self.recordings)}")
        return self.recordings[name]

    def open_recording(self, name: str) -> Recording:
        """The source recording, with the gaze where the run had it."""
        entry = self.entry(name)
        self.check_in_place(entry.path)
        recording = open_recording(entry.path)
        videos = recording.video.paths if recording.video and entry.sha256 else ()
        if are_other_videos(entry.sha256, recording_hashes(recording, self.cache, videos)):
            raise InputError(
                f"{entry.path}: its video is not the one that was labelled. Label it again or, if that one "
                f'is elsewhere, run `gazerange locate "{self.folder}" FOLDER`.'
            )
        return entry.adjusted(recording)

    def check_in_place(self, recording_path: Path) -> None:
        if not recording_path.exists():
            raise InputError(
                f"{recording_path}: this recording has moved or is out of reach. To point the run at it, "
                f'run `gazerange locate "{self.folder}" FOLDER` with a folder above the recordings.'
            )

    def check_frames(self, name: str, recording: Recording) -> None:
        """Refuse a recording whose pictures the rows no longer describe."""
        if not np.array_equal(recording.frame_times_ns, self.frame_labels(name, "timestamp")["timestamp"]):
            raise InputError(
                f"{recording.path}: its frames are not those that were labelled. Label it again."
            )

    def frame_labels(self, name: str, *columns: str) -> pd.DataFrame:
        """One row for each frame; naming columns reads only those."""
        path = self.folder / name / FRAME_TABLE_NAME
        return _read(path, FRAME_COLUMNS, columns, rows=self.entry(name).frames)

    def fixation_labels(self, name: str, *columns: str) -> pd.DataFrame:
        """One row for each fixation; naming columns reads only those."""
        path = self.folder / name / FIXATION_TABLE_NAME
        return _read(path, FIXATION_COLUMNS, columns, rows=self.entry(name).fixations)

    def fixation_spans(self, name: str) -> pd.DataFrame:
        """The run's fixations, in the form of `Recording.fixations`."""
        return self.fixation_labels(name, *SPAN_COLUMNS).rename(columns=SPAN_COLUMNS)

    def write_tables(self, name: str, frames: pd.DataFrame, fixations: pd.DataFrame) -> None:
        write_table(self.folder / name / FRAME_TABLE_NAME, frames[list(FRAME_COLUMNS)])
        write_table(self.folder / name / FIXATION_TABLE_NAME, fixations[list(FIXATION_COLUMNS)])

    def write_manifest(self) -> None:
        write_manifest(self.manifest, self.folder, into=self.folder)


def _read(path: Path, known: dict[str, Column], wanted: tuple[str, ...], rows: int) -> pd.DataFrame:
    columns = list(wanted or known)
    # With only columns that an older table lacks, there would be no rows to count.
    counted = [] if any(known[column].required for column in columns) else ["auto"]
    table = read_table(path, {column: known[column] for column in (*columns, *counted)})
    if rows and len(table) != rows:
        raise InputError(
            f"{path}: has {len(table):,} rows, but {MANIFEST_NAME} says {rows:,}. It was cut short or "
            "edited. `gazerange label` writes it again."
        )
    return table.reindex(columns=columns)
