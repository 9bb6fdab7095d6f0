"""`gazerange check`: what is in the recordings, and what is wrong with them."""

import os
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import fmean

import numpy as np
from pydantic import BaseModel

from gazerange.errors import InputError
from gazerange.progress import Progress, silent
from gazerange.quality.accuracy import AngularError, Target, angular_error, read_targets
from gazerange.quality.faults import errors_in, warnings_in
from gazerange.quality.gaze_quality import GazeQuality, gaze_quality, nominal_rate_hz, pooled
from gazerange.quality.pictures import damage_warning, look_at_pictures
from gazerange.recordings.discovery import Paths, find_recordings, open_recording
from gazerange.recordings.identity import RecordingRow, identify, read_recording_table
from gazerange.recordings.recording import Recording
from gazerange.recordings.streams import runs_of
from gazerange.times import NO_MATCH, NS_PER_MS, NS_PER_S, nearest_sample

GAZE_MATCH_NS = 25 * NS_PER_MS
MAX_THREADS = 4


class Event(BaseModel):
    name: str
    time_s: float  # from the first frame


class RecordingCheck(BaseModel):
    """A recording that cannot be opened has only its path and an error."""

    path: Path
    format: str | None = None
    participant: str = ""
    session: str = ""
    task: str = ""
    has_video: bool = False
    size_px: tuple[int, int] | None = None
    duration_s: float = 0
    frames: int = 0
    filler_frames: int | None = None
    every_frame_decoded: bool = False  # otherwise `filler_frames` is an estimate
    undecodable_frames: int = 0  # of those tried
    frames_without_gaze: int = 0
    gaze_samples: int = 0
    nominal_rate_hz: float | None = None
    fixations: int = 0  # the tracker's own
    blinks: int = 0
    not_worn_samples: int = 0
    events: list[Event] = []
    quality: GazeQuality | None = None
    angular_error: AngularError | None = None
    errors: list[str] = []
    warnings: list[str] = []


class ParticipantCheck(BaseModel):
    recordings: list[str]
    quality: GazeQuality
    angular_error_deg: float | None  # the mean over recordings that have one


class StudyCheck(BaseModel):
    recordings: dict[str, RecordingCheck]
    participants: dict[str, ParticipantCheck]

    @property
    def has_errors(self) -> bool:
        return any(recording.errors for recording in self.recordings.values())


def check(
    paths: Paths,
    *,
    recordings: str | Path | None = None,
    calibration_event: str | None = None,
    target_px: tuple[float, float] | None = None,
    targets: str | Path | None = None,
    every_frame: bool = False,
    progress: Progress = silent,
) -> StudyCheck:
    """Check every recording at or below `paths`. A recording's faults are reported, not raised.

    `recordings` is the user's table of participants, gaze offsets and `gaze_in`. The angular error needs
    `calibration_event` with `target_px`, or `targets`, a table with a position for each recording.
    """
    folders = find_recordings(paths)
    table = read_recording_table(recordings, folders) if recordings else {}
    aims = read_targets(Path(targets), list(folders), calibration_event) if targets else {}
    if calibration_event and target_px:
        aims = dict.fromkeys(folders, Target(calibration_event, target_px)) | aims
    elif target_px or (calibration_event and not targets):
        raise InputError("The angular error needs both a calibration event and its target's position.")
    checks: dict[str, RecordingCheck] = {}
    progress("Checking", 0, len(folders))
    # Parsing and decoding both release the interpreter's lock.
    with ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_THREADS)) as pool:
        results = pool.map(
            lambda name: _check_folder(name, folders[name], table, aims.get(name), every_frame), folders
        )
        for name, result in zip(folders, results, strict=True):
            checks[name] = result
            progress("Checking", len(checks), len(folders))
    return StudyCheck(recordings=checks, participants=_by_participant(checks))


def inspect(recording: Recording, needs_video: bool = True) -> RecordingCheck:
    """Everything that can be told without decoding more than the video's first frame."""
    gaze, frames_ns = recording.gaze, recording.frame_times_ns
    gaze_ns = gaze["timestamp_ns"].to_numpy()
    first_ns, last_ns = (frames_ns if len(frames_ns) else gaze_ns)[[0, -1]]
    nearest = nearest_sample(frames_ns, gaze_ns, GAZE_MATCH_NS)
    rate_hz = nominal_rate_hz(recording)
    quality = gaze_quality(recording, rate_hz)
    return RecordingCheck(
        path=recording.path,
        format=recording.format,
        has_video=recording.video is not None,
        size_px=recording.size_px,
        duration_s=(last_ns - first_ns) / NS_PER_S,
        frames=len(frames_ns),
        frames_without_gaze=int(np.sum((nearest == NO_MATCH) | np.isnan(gaze["x_px"].to_numpy()[nearest]))),
        gaze_samples=len(gaze),
        nominal_rate_hz=rate_hz,
        fixations=0 if recording.fixations is None else len(recording.fixations),
        blinks=recording.blink_count or len(runs_of(gaze["blink"].to_numpy())),
        not_worn_samples=int((~gaze["worn"]).sum()),
        events=[
            Event(name=name, time_s=(time_ns - first_ns) / NS_PER_S)
            for time_ns, name in zip(recording.events["timestamp_ns"], recording.events["name"], strict=True)
        ],
        quality=quality,
        errors=list(errors_in(recording)),
        warnings=list(warnings_in(recording, quality, needs_video)),
    )


def _check_folder(
    name: str, folder: Path, table: dict[str, RecordingRow], target: Target | None, every_frame: bool
) -> RecordingCheck:
    row = table.get(name, RecordingRow())
    try:
        recording = open_recording(folder).with_gaze_in(row.gaze_in).with_gaze_offset(row.gaze_offset_px)
    except InputError as error:
        return RecordingCheck(path=folder, errors=[str(error)])
    result = inspect(recording)
    result.participant, result.session, result.task = identify(recording, table, name)
    try:
        pictures = look_at_pictures(recording, every_frame)
        result.filler_frames, result.every_frame_decoded = pictures.filler_frames, pictures.is_exact
        result.undecodable_frames = len(pictures.undecodable)
        if pictures.undecodable:
            result.warnings.append(damage_warning(pictures))
    except InputError as error:
        result.errors.append(str(error))
    try:
        result.angular_error = angular_error(recording, target) if target else None
    except InputError as error:
        result.warnings.append(f"No angular error: {error}")
    return result


def _by_participant(checks: dict[str, RecordingCheck]) -> dict[str, ParticipantCheck]:
    groups: dict[str, dict[str, RecordingCheck]] = defaultdict(dict)
    for name, result in checks.items():
        if result.quality:
            groups[result.participant][name] = result
    participants = {}
    for participant, group in groups.items():
        errors_deg = [result.angular_error.mean_deg for result in group.values() if result.angular_error]
        participants[participant] = ParticipantCheck(
            recordings=list(group),
            quality=pooled([result.quality for result in group.values() if result.quality]),
            angular_error_deg=fmean(errors_deg) if errors_deg else None,
        )
    return participants
