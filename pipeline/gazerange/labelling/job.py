"""Labelling one recording of a run, and writing its tables."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from gazerange.arrays import Floats
from gazerange.errors import InputError
from gazerange.files import sha256_of
from gazerange.hashing import Versions, check_unchanged, versions_of
from gazerange.host import peak_memory_mb
from gazerange.inference.executor import Executor
from gazerange.inference.loaded_models import InferenceSettings
from gazerange.inference.task import HashedVideo
from gazerange.labelling.fixation_table import fixation_table
from gazerange.labelling.flow import find_fixations, label_frames
from gazerange.labelling.run_folder import fixations_to_keep
from gazerange.labels import REASONS
from gazerange.quality.checks import inspect
from gazerange.recordings.discovery import open_recording
from gazerange.recordings.identity import identify
from gazerange.recordings.recording import Recording
from gazerange.rules.events import times_by_name
from gazerange.runner import Runner
from gazerange.runs.corrections import read_corrections, with_final
from gazerange.runs.hashes import recording_hashes, video_hash
from gazerange.runs.manifest import RecordingEntry
from gazerange.runs.run import Run
from gazerange.sources.depth.table import read_depth
from gazerange.sources.source import Inputs, Source
from gazerange.times import NS_PER_S
from gazerange.vergence.angles import frame_vergence_deg
from gazerange.vergence.estimates import with_vergence

log = logging.getLogger(__name__)


@dataclass
class RecordingJob:
    name: str
    run: Run
    recording: Recording
    entry: RecordingEntry
    depth_m: Floats | None  # by frame, from --depth
    versions: Versions  # of its files when they were opened
    checking_s: float
    frames: pd.DataFrame = field(init=False)
    fixations: pd.DataFrame = field(init=False)
    given_sha256: dict[str, str] = field(default_factory=dict)  # by option
    devices: set[str] = field(default_factory=set)

    @classmethod
    def checked(cls, name: str, given: RecordingEntry, run: Run) -> "RecordingJob":
        start_s, manifest = time.perf_counter(), run.manifest
        recording = open_recording(given.path).with_gaze_in(given.gaze_in)
        versions = versions_of(recording.files)
        if manifest.models or manifest.detections or not len(recording.frame_times_ns):
            recording.require_video()
        result = inspect(recording.with_gaze_offset(given.gaze_offset_px), needs_video=False)
        if result.errors:
            raise InputError(result.errors[0])
        entry = RecordingEntry(
            path=given.path,
            format=recording.format,
            gaze_in=given.gaze_in,
            gaze_offset_px=given.gaze_offset_px,
            fixations_detected=recording.fixations is None,
            events=times_by_name(recording.events),
            warnings=result.warnings,
            **identify(recording, {name: given.row}, name)._asdict(),
        )
        depth_m = None
        if depth_file := manifest.given_file("depth", name):
            depth_m = read_depth(depth_file, recording.frame_times_ns)
            versions |= versions_of([depth_file])  # it is hashed later
        return cls(name, run, recording, entry, depth_m, versions, time.perf_counter() - start_s)

    @cached_property
    def hashes(self) -> dict[str, str]:
        return recording_hashes(self.recording, self.run.cache)

    @property
    def video(self) -> HashedVideo | None:
        video = self.recording.video
        return HashedVideo(video, video_hash(self.hashes), self.versions) if video else None

    @property
    def has_vergence(self) -> bool:
        return bool(np.isfinite(self.vergence_deg).any())

    @cached_property
    def vergence_deg(self) -> Floats | float:
        try:
            return frame_vergence_deg(self.recording)
        except InputError as error:  # the labels themselves do not depend on it
            self.entry.warnings.append(f"No second opinion from the eyes. {error}")
            log.warning("%s: %s", self.name, self.entry.warnings[-1])
            return np.nan

    def label(
        self, source: Source, earlier: Run | None, runner: Runner, report: Callable[[float], None]
    ) -> None:
        start_s, start_cpu_s = time.perf_counter() - self.checking_s, time.process_time()
        report(0.0)
        kept = fixations_to_keep(earlier, self.name, self.recording, self.hashes)
        executor, entry, labels = executor_for(self.run, runner, report), self.entry, source.scene.labels
        self._note_earlier_work()
        given = {option: files.file_of(self.name) for option, files in self.run.manifest.given_files.items()}
        inputs = Inputs(self.recording, self.video, executor, given.get("detections"), self.depth_m)
        self._choose_fixations(find_fixations(inputs), kept)
        read_corrections(self.run.folder, self.name, self.fixations, labels)  # a fault in them is found now
        frames, prediction = label_frames(inputs, source, self.fixations, entry.gaze_offset_px)
        self.frames = frames.assign(vergence_deg=self.vergence_deg)
        check_unchanged(self.versions)

        self.given_sha256 = {option: sha256_of(path) for option, path in given.items()}
        entry.sha256, entry.table3, entry.depth_scale = self.hashes, prediction.table3, prediction.depth_scale
        entry.frames, entry.fixations = len(frames), len(self.fixations)
        by_label, by_reason = frames["auto"].value_counts(), frames["reason"].value_counts()
        entry.labels = {label: int(by_label.get(label, 0)) for label in labels}
        entry.unassigned = {reason: int(by_reason[reason]) for reason in REASONS if reason in by_reason}
        self._record_cost(executor, time.perf_counter() - start_s, time.process_time() - start_cpu_s)

    def _note_earlier_work(self) -> None:
        """Marked in the cache, which also outlives an interrupted labelling and may serve several runs."""
        if self.video:
            key = ["labelling began", self.video.sha256]
            self.entry.relabelled = self.run.cache.get(key) is not None
            self.run.cache.put(key, True)

    def _record_cost(self, executor: Executor, wall_s: float, cpu_s: float) -> None:
        entry, cost = self.entry, executor.statistics
        self.devices = cost.devices
        entry.model_calls, entry.model_loading_s = dict(cost.model_calls), round(cost.loading_s, 3)
        # Workers load their models side by side, so only one's share of that time was waited for.
        entry.labelling_s = round(wall_s - cost.loading_s / executor.runner.concurrency, 3)
        entry.cpu_s = round(cpu_s + cost.worker_cpu_s - cost.loading_cpu_s, 3)
        entry.peak_memory_mb = round(max(cost.peak_memory_mb, peak_memory_mb()))

    def _choose_fixations(self, found: pd.DataFrame, kept: pd.DataFrame | None) -> None:
        self.fixations = found if kept is None else kept
        if not np.array_equal(self.fixations[list(found)].to_numpy(np.int64), found.to_numpy(np.int64)):
            log.warning(
                "%s: its fixations have changed, but the run keeps those that people have labelled.",
                self.name,
            )


def executor_for(run: Run, runner: Runner, on_progress: Callable[[float], None]) -> Executor:
    manifest = run.manifest
    settings = InferenceSettings(manifest.models, manifest.precision, tuned=manifest.method == "fast")
    return Executor(settings, run.cache, runner, on_progress=on_progress)


def write_wearer_tables(run: Run, staged: Run, jobs: list[RecordingJob]) -> None:
    """Stage the tables of one wearer's recordings, with one vergence fit to them all."""
    labels = run.manifest.scene.labels
    tables, fit = with_vergence({job.name: job.frames for job in jobs}, run.manifest.scene)
    for job in jobs:
        frames = tables[job.name]
        frames["participant"] = job.entry.participant
        frames["time_s"] = ((frames["timestamp"] - frames["timestamp"].min()) / NS_PER_S).round(3)
        job.entry.vergence = fit
        fixations = fixation_table(frames, job.fixations)
        staged.write_tables(job.name, *with_final(run.folder, job.name, frames, fixations, labels))
