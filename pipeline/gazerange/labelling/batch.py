"""Labelling all of a run's recordings. One that fails does not stop the others."""

import contextvars
import errno
import logging
import threading
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from importlib.metadata import version

from gazerange.errors import GazerangeError, InputError, explain
from gazerange.files import sha256_of
from gazerange.host import this_host
from gazerange.inference.recipe import Recipe, footage_of_examples
from gazerange.labelling.job import RecordingJob, write_wearer_tables
from gazerange.labelling.run_folder import earlier_run, locked, set_aside, still_valid
from gazerange.models.detectors import Precision
from gazerange.models.device import choose_device
from gazerange.models.precision import choose_precision
from gazerange.progress import Progress
from gazerange.runner import Runner
from gazerange.runs.manifest import Manifest, RecordingEntry
from gazerange.runs.run import Run
from gazerange.store import Store

LIBRARIES = ("gazerange", "torch", "transformers", "av", "opencv-python-headless", "numpy", "pandas")
UNFINISHED = "Not labelled yet. Run the same command again."

log = logging.getLogger(__name__)


def label_into(run: Run, precision: Precision | None, runner: Runner, progress: Progress) -> Run:
    """Carry out `run.manifest`, whose entries so far give only paths and what the user said of them."""
    manifest = run.manifest
    examples = footage_of_examples(manifest.scene) if "matcher" in manifest.models else {}
    manifest.examples_sha256 = {str(path): footage.sha256 for path, footage in examples.items()}
    manifest.libraries, manifest.host = {name: version(name) for name in LIBRARIES}, this_host()
    batch = _Batch(run, runner, progress)
    batch.check()
    with locked(run):
        earlier = earlier_run(run.folder)
        _choose_hardware(manifest, earlier, precision)
        valid = still_valid(earlier, manifest)
        if earlier:
            manifest.detections_sha256 = {
                name: sha256 for name, sha256 in earlier.manifest.detections_sha256.items() if name in valid
            }
        manifest.recordings = valid | {
            name: entry.as_given(error=batch.errors.get(name, UNFINISHED))
            for name, entry in manifest.recordings.items()
            if name in batch.errors or name not in valid
        }
        batch.add_companions(valid)
        store = Store(run.folder / manifest.store)
        batch.label(
            Recipe(manifest.scene, manifest.method, manifest.models, manifest.precision, store, examples)
        )
    return run


def _choose_hardware(manifest: Manifest, earlier: Run | None, precision: Precision | None) -> None:
    """A run keeps its precision: its store stays good, and relabelling need not import torch."""
    if not manifest.models:
        return
    if earlier and earlier.manifest.device and earlier.manifest.method == manifest.method:
        manifest.device, usual = earlier.manifest.device, earlier.manifest.precision
    else:
        manifest.device = choose_device()
        usual = choose_precision(manifest.device)
    manifest.precision = "float32" if manifest.method == "paper" else precision or usual


class _Batch:
    """run.json is rewritten only as recordings finish, so an early failure leaves the old one whole."""

    def __init__(self, run: Run, runner: Runner, progress: Progress) -> None:
        self.run, self.runner, self.progress = run, runner, progress
        self.jobs: dict[str, RecordingJob] = {}
        self.errors: dict[str, str] = {}
        self.all_bad_input = True
        self.shares_done: dict[str, float] = {}
        self.writing = threading.Lock()

    def check(self) -> None:
        """Open and check everything first, so that faults are known before the long run."""
        manifest = self.run.manifest
        for name, entry in manifest.recordings.items():
            with self._on_its_own(name):
                self.jobs[name] = RecordingJob.checked(name, entry, manifest)
        self._raise_if_nothing_is_left()
        for name, job in self.jobs.items():
            for warning in job.entry.warnings:
                log.warning("%s: %s", name, warning)
        for name, error in self.errors.items():
            log.warning("Leaving out %s. %s", name, error)
        one_file = manifest.detections and manifest.detections.is_file() and len(self.jobs) > 1
        if one_file and len({job.footage and job.footage.sha256 for job in self.jobs.values()}) > 1:
            raise InputError(
                f"{manifest.detections} describes one video, but there are {len(self.jobs)} recordings. "
                "Give a folder that holds <recording>.jsonl for each."
            )

    def add_companions(self, finished: dict[str, RecordingEntry]) -> None:
        """Take up the same wearers' other recordings, since one vergence fit serves them all."""
        wearers = {job.entry.participant for job in self.jobs.values()}
        for name, entry in finished.items():
            if entry.participant in wearers and name not in self.jobs and name not in self.errors:
                with suppress(InputError):  # one that is out of reach stays as it is
                    job = RecordingJob.checked(name, entry, self.run.manifest)
                    if job.has_eye_states:
                        self.jobs[name] = job

    def label(self, recipe: Recipe) -> None:
        steps = [partial(self._label_one, job, recipe) for job in self.jobs.values()]
        if self.runner.concurrency == 1:
            for step in steps:
                step()
        else:
            pool = ThreadPoolExecutor(self.runner.concurrency)
            try:
                for future in [pool.submit(contextvars.copy_context().run, step) for step in steps]:
                    future.result()
            finally:
                pool.shutdown(wait=False, cancel_futures=True)
        self._raise_if_nothing_is_left()

        wearers = defaultdict(list)
        for name, job in self.jobs.items():
            if name not in self.errors:
                wearers[job.entry.participant].append(job)
        for jobs in wearers.values():
            if len(jobs) > 1:
                write_wearer_tables(self.run, jobs)
        for name, error in self.errors.items():
            self.run.manifest.recordings[name] = self.run.manifest.recordings[name].as_given(error=error)
            set_aside(self.run, name)
        self.run.write_manifest()

    def _label_one(self, job: RecordingJob, recipe: Recipe) -> None:
        report = partial(self._report, job.name)
        with self._on_its_own(job.name):
            self.runner.call(job.name, lambda: job.label(self.run, recipe, self.runner, report))
            with self.writing:
                manifest = self.run.manifest
                manifest.recordings[job.name] = job.entry
                if job.detections:
                    manifest.detections_sha256[job.name] = sha256_of(job.detections)
                if job.entry.model_calls and self.runner.concurrency == 1:
                    manifest.device = choose_device()
                self.run.write_manifest()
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
            unwritable = isinstance(error, OSError) and error.errno in (
                errno.ENOSPC,
                errno.EDQUOT,
                errno.EROFS,
            )
            if unwritable or (isinstance(error, GazerangeError) and not isinstance(error, InputError)):
                raise  # a full disk or a missing model would fail every other recording too
            log.debug("%s failed", name, exc_info=True)
            self.errors[name] = explain(error)
            self.all_bad_input &= isinstance(error, InputError)

    def _raise_if_nothing_is_left(self) -> None:
        if self.jobs.keys() <= self.errors.keys():
            kind = InputError if self.all_bad_input else GazerangeError
            raise kind("\n".join(dict.fromkeys(self.errors.values())))
