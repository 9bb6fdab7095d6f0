"""Labelling one recording of a run, and writing its tables."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from gazerange.arrays import Floats
from gazerange.errors import InputError
from gazerange.files import sha256_of
from gazerange.host import peak_memory_mb
from gazerange.inference.asking import Asker
from gazerange.inference.desk import Effort, Question
from gazerange.inference.recipe import Footage, Recipe
from gazerange.labelling.given_detections import detections_file
from gazerange.labelling.run_folder import fixations_to_keep
from gazerange.labelling.stages import Stages
from gazerange.labelling.voting import fixation_table
from gazerange.labels import DISTANCES, REASONS
from gazerange.quality.checks import inspect
from gazerange.quality.faults import NO_VIDEO
from gazerange.recordings.discovery import open_recording
from gazerange.recordings.identity import RecordingRow, identify
from gazerange.recordings.recording import Recording
from gazerange.runner import Runner
from gazerange.runs.corrections import with_final
from gazerange.runs.manifest import Manifest, RecordingEntry
from gazerange.runs.run import Run
from gazerange.vergence.second_opinion import frame_vergence_deg, second_opinion

SURVEY_SHARES = {"fast": 0.3, "paper": 0.005}  # of the time, roughly, for the progress bar

log = logging.getLogger(__name__)


@dataclass
class RecordingJob:
    name: str
    recording: Recording
    entry: RecordingEntry
    detections: Path | None
    checking_s: float
    frames: pd.DataFrame = field(init=False)
    fixations: pd.DataFrame = field(init=False)

    @classmethod
    def checked(cls, name: str, given: RecordingEntry, manifest: Manifest) -> "RecordingJob":
        start_s = time.perf_counter()
        recording = open_recording(given.path)
        if manifest.scene.rule != "fixed" or not len(recording.frame_times_ns):
            recording.require_video()
        result = inspect(recording.with_gaze_offset(given.gaze_offset_px))
        if result.errors:
            raise InputError(result.errors[0])
        identity = identify(
            recording, {name: RecordingRow(given.participant, given.session, given.task)}, name
        )
        entry = RecordingEntry(
            path=given.path,
            format=recording.format,
            gaze_offset_px=given.gaze_offset_px,
            warnings=[warning for warning in result.warnings if warning != NO_VIDEO],
            **identity._asdict(),
        )
        detections = detections_file(manifest.detections, name) if manifest.detections else None
        return cls(name, recording, entry, detections, time.perf_counter() - start_s)

    @cached_property
    def hashes(self) -> dict[Path, str]:
        return {path: sha256_of(path) for path in self.recording.files}

    @property
    def has_eye_states(self) -> bool:
        return self.recording.read_eye_states() is not None

    @property
    def footage(self) -> Footage | None:
        video = self.recording.video
        return Footage.of(video, self.hashes.__getitem__) if video else None

    def label(self, run: Run, recipe: Recipe, runner: Runner, report: Callable[[float], None]) -> None:
        start_s, start_cpu_s = time.perf_counter() - self.checking_s, time.process_time()
        survey_share = SURVEY_SHARES[recipe.method] if recipe.models else 1.0

        def on_progress(kind: type[Question], share: float) -> None:
            report(survey_share + share * (1 - survey_share) if kind.uses_models else share * survey_share)

        report(0.0)
        effort, footage, entry = Effort(), self.footage, self.entry
        asker = Asker(recipe, footage, runner, effort, on_progress) if footage else None
        stages = Stages(self.recording, recipe, asker, self.detections)
        surveyed = stages.survey()
        self.fixations = fixations_to_keep(run, self.name, self.recording, stages.fixations(surveyed.motion))
        frames = stages.frames(surveyed, self.fixations, entry.gaze_offset_px)
        findings = stages.findings(frames, surveyed.motion)
        self.frames = stages.labelled(frames, findings).assign(vergence_deg=self._vergence_deg())
        write_wearer_tables(run, [self])

        entry.sha256 = {
            name_within(path, self.recording.path): sha256 for path, sha256 in self.hashes.items()
        }
        entry.frames, entry.fixations, entry.table3 = len(frames), len(self.fixations), findings.table3
        labels, reasons = (self.frames[column].value_counts() for column in ("auto", "reason"))
        entry.labels = {distance: int(labels.get(distance, 0)) for distance in DISTANCES}
        entry.unassigned = {reason: int(reasons[reason]) for reason in REASONS if reason in reasons}
        entry.model_calls, entry.model_loading_s = dict(effort.model_calls), round(effort.loading_s, 3)
        # Workers load their models side by side, so only one's share of that time was waited for.
        entry.labelling_s = round(time.perf_counter() - start_s - effort.loading_s / runner.concurrency, 3)
        entry.cpu_s = round(time.process_time() - start_cpu_s + effort.worker_cpu_s - effort.loading_cpu_s, 3)
        entry.peak_memory_mb = round(max(effort.peak_memory_mb, peak_memory_mb()))

    def _vergence_deg(self) -> Floats | float:
        try:
            return frame_vergence_deg(self.recording)
        except InputError as error:  # the labels themselves do not depend on it
            self.entry.warnings.append(f"No second opinion from the eyes. {error}")
            log.warning("%s: %s", self.name, self.entry.warnings[-1])
            return np.nan


def write_wearer_tables(run: Run, jobs: list[RecordingJob]) -> None:
    """Write the tables of one wearer's recordings, with one vergence fit to them all."""
    opinions, fit = second_opinion({job.name: job.frames for job in jobs})
    for job in jobs:
        opinion = opinions[job.name][["vergence_label", "vergence_confidence"]]
        frames = job.frames.join(opinion.round({"vergence_confidence": 3}))
        job.entry.vergence = fit
        run.write_tables(
            job.name, *with_final(run.folder, job.name, frames, fixation_table(frames, job.fixations))
        )


def name_within(path: Path, folder: Path) -> str:
    """Some exports refer to a video outside their own folder."""
    return (path.relative_to(folder) if path.is_relative_to(folder) else Path(path.name)).as_posix()
