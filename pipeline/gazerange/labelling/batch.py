"""Labelling all of a run's recordings. One that fails does not stop the others."""

import contextvars
import errno
import logging
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import partial
from importlib.metadata import version

from gazerange.errors import GazerangeError, InputError, explain
from gazerange.host import this_host
from gazerange.labelling.job import RecordingJob, write_wearer_tables
from gazerange.labelling.run_folder import check_destination, earlier_run, entries_to_keep
from gazerange.models.detectors import Precision
from gazerange.models.precision import default_hardware
from gazerange.progress import Progress
from gazerange.recordings.identity import with_one_spelling
from gazerange.recordings.names import comparable
from gazerange.runner import Runner
from gazerange.runs.manifest import Manifest, RecordingEntry
from gazerange.runs.publishing import changing, check_replaceable, publish
from gazerange.runs.run import Run
from gazerange.sources.appearance.taught_videos import taught_videos
from gazerange.sources.choice import source_for
from gazerange.sources.depth.table import has_timestamps
from gazerange.sources.source import Source

LIBRARIES = ("gazerange", "torch", "transformers", "av", "opencv-python-headless", "numpy", "pandas")
POLL_S = 0.5
DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)

log = logging.getLogger(__name__)


def label_into(run: Run, precision: Precision | None, runner: Runner, progress: Progress) -> Run:
    """Carry out `run.manifest`, whose entries so far give only paths and what the user said of them.

    The folder's tables and run.json change only at the end, together.
    """
    manifest = run.manifest
    check_destination(run)
    batch = _Batch(run, runner, progress)
    batch.check()
    uses_examples = "matcher" in manifest.models or "depth" in manifest.models
    taught = taught_videos(manifest.scene, run.cache) if uses_examples else {}
    manifest.examples_sha256 = {path: one.video.sha256 for path, one in taught.items()}
    manifest.libraries, manifest.host = {name: version(name) for name in LIBRARIES}, this_host()
    with changing(run.folder) as staged:
        earlier = earlier_run(run.folder)
        check_replaceable(run.folder, manifest.recordings)  # now as well, before hours of work
        _choose_precision(manifest, earlier, precision, runner)
        kept = entries_to_keep(earlier, manifest)
        _check_depth_file(manifest, [*batch.jobs, *kept])
        batch.add_companions(kept)
        batch.label(source_for(manifest.scene, manifest.method, manifest.is_from_given_files), earlier)
        _gather_entries(manifest, earlier, kept, batch)
        for jobs in batch.jobs_by_wearer():
            write_wearer_tables(run, Run(staged, manifest), jobs)
        publish(run.folder, manifest)
    return run


def _check_depth_file(manifest: Manifest, names: list[str]) -> None:
    if manifest.depth and manifest.depth.is_file() and len(names) > 1 and not has_timestamps(manifest.depth):
        raise InputError(
            f"{manifest.depth} numbers the frames of one recording, but there are {len(names)}. "
            "Give a folder that holds <recording>.csv for each."
        )


def _choose_precision(
    manifest: Manifest, earlier: Run | None, asked: Precision | None, runner: Runner
) -> None:
    """A run keeps its precision: its cache stays good, and relabelling need not import torch."""
    if not manifest.models:
        return
    if earlier and earlier.manifest.device and earlier.manifest.method == manifest.method:
        manifest.device, asked = earlier.manifest.device, asked or earlier.manifest.precision
    if manifest.method == "paper":
        asked = "float32"
    if asked is None or manifest.device is None:
        # A worker is asked, since this computer may only be the one that submits the work.
        [(manifest.device, usual)] = runner.map(default_hardware, [None])
        asked = asked or usual
    manifest.precision = asked


def _gather_entries(
    manifest: Manifest, earlier: Run | None, kept: dict[str, RecordingEntry], batch: "_Batch"
) -> None:
    """Put into the manifest the recordings that were kept, those labelled now, and those that failed."""
    before = earlier.manifest.recordings if earlier else {}
    done = {name: job for name, job in batch.jobs.items() if name not in batch.errors}
    entries = before | manifest.recordings | {name: job.entry for name, job in done.items()}
    for name, error in batch.errors.items():
        entries[name] = (manifest.recordings | kept)[name].failed(error, before.get(name))
    spellings = with_one_spelling([entry.participant for entry in entries.values()])
    for entry, participant in zip(entries.values(), spellings, strict=True):
        entry.participant = participant
    manifest.recordings = entries
    for option, given in manifest.given_files.items():
        old = earlier.manifest.given_files.get(option) if earlier else None
        given.sha256.update({name: old.sha256[name] for name in kept if old and name in old.sha256})
        given.sha256.update({name: job.given_sha256[option] for name, job in done.items()})
    if devices := {device for job in done.values() for device in job.devices}:
        manifest.device = ", ".join(sorted(devices))


class _Batch:
    def __init__(self, run: Run, runner: Runner, progress: Progress) -> None:
        self.run, self.runner, self.progress = run, runner, progress
        self.jobs: dict[str, RecordingJob] = {}
        self.errors: dict[str, str] = {}
        self.all_bad_input = True
        self.shares_done: dict[str, float] = {}

    def check(self) -> None:
        """Open and check everything first, so that faults are known before the long run."""
        manifest = self.run.manifest
        for name, entry in manifest.recordings.items():
            with self._on_its_own(name):
                self.jobs[name] = RecordingJob.checked(name, entry, self.run)
        self._raise_if_nothing_is_left()
        for name, job in self.jobs.items():
            for warning in job.entry.warnings:
                log.warning("%s: %s", name, warning)
        for name, error in self.errors.items():
            log.warning("Leaving out %s. %s", name, error)
        one_file = manifest.detections and manifest.detections.is_file() and len(self.jobs) > 1
        if one_file and len({job.video and job.video.sha256 for job in self.jobs.values()}) > 1:
            raise InputError(
                f"{manifest.detections} describes one video, but there are {len(self.jobs)} recordings. "
                "Give a folder that holds <recording>.jsonl for each."
            )

    def add_companions(self, kept: dict[str, RecordingEntry]) -> None:
        """Take up the same wearers' other recordings, since one vergence fit serves them all."""
        wearers = {comparable(job.entry.participant) for job in self.jobs.values()}
        for name, entry in kept.items():
            if entry.error is None and comparable(entry.participant) in wearers:
                with suppress(InputError):  # one that is out of reach stays as it is
                    job = RecordingJob.checked(name, entry, self.run)
                    if job.has_vergence:
                        self.jobs[name] = job

    def label(self, source: Source, earlier: Run | None) -> None:
        steps = [partial(self._label_one, job, source, earlier) for job in self.jobs.values()]
        if self.runner.concurrency == 1:
            for step in steps:
                step()
        else:
            pool = ThreadPoolExecutor(self.runner.concurrency)
            try:
                for future in [pool.submit(contextvars.copy_context().run, step) for step in steps]:
                    while not wait([future], timeout=POLL_S).done:
                        pass  # on Windows, Ctrl-C cannot interrupt a wait without a timeout
                    future.result()
            finally:
                pool.shutdown(wait=False, cancel_futures=True)
        self._raise_if_nothing_is_left()

    def jobs_by_wearer(self) -> list[list[RecordingJob]]:
        wearers = defaultdict(list)
        for name, job in self.jobs.items():
            if name not in self.errors:
                wearers[job.entry.participant].append(job)
        return list(wearers.values())

    def _label_one(self, job: RecordingJob, source: Source, earlier: Run | None) -> None:
        report = partial(self._report, job.name)
        with self._on_its_own(job.name):
            self.runner.call(job.name, lambda: job.label(source, earlier, self.runner, report))
        report(1.0)

    def _report(self, name: str, share: float) -> None:
        self.shares_done[name] = share
        frames = {name: len(job.recording.frame_times_ns) for name, job in self.jobs.items()}
        done = sum(count * self.shares_done.get(name, 0) for name, count in frames.items())
        self.progress(f"Labelling {name}", done, sum(frames.values()))

    @contextmanager
    def _on_its_own(self, name: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            unwritable = isinstance(error, OSError) and error.errno in DISK_FAULTS
            if unwritable or (isinstance(error, GazerangeError) and not isinstance(error, InputError)):
                raise  # a full disk or a missing model would fail every other recording too
            log.debug("%s failed", name, exc_info=True)
            self.errors[name] = explain(error)
            self.all_bad_input &= isinstance(error, InputError)

    def _raise_if_nothing_is_left(self) -> None:
        asked = self.run.manifest.recordings
        if asked.keys() <= self.errors.keys():
            kind = InputError if self.all_bad_input else GazerangeError
            raise kind("\n".join(dict.fromkeys(self.errors.values())))
