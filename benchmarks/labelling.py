"""Labelling through the command, as users do, and scoring the result."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from benchmarks.measure import COMMAND, seconds
from gazerange.runs.manifest import RecordingEntry
from gazerange.runs.run import Run

SOURCE_ROOTS = ("pipeline", "flows", "annotation_tool")


@dataclass(frozen=True)
class Labelled:
    """A run of one recording."""

    run: Run
    command_s: float  # start-up included

    @property
    def name(self) -> str:
        return next(iter(self.run.recordings))

    @property
    def entry(self) -> RecordingEntry:
        return self.run.entry(self.name)

    @property
    def frames(self) -> pd.DataFrame:
        return self.run.frame_labels(self.name)

    def score(self, truth: Path) -> tuple[int, int]:
        """Frames right, and scored. A distance that no object in the scene has is right if unassigned."""
        known = pd.read_csv(truth).query("label != 'skip'")
        rows = self.frames.merge(known, on=known.columns[0])
        scene = self.run.manifest.scene
        taught = {thing.distance for thing in scene.objects.values()}
        findable = rows["label"].isin(taught) if scene.rule == "objects" else rows["label"] != "none"
        return int((rows["auto"] == rows["label"].where(findable, "")).sum()), len(rows)


def label(recording: Path, scene: Path, out: Path, *options: object, afresh: bool = True) -> Labelled:
    command_s = time_label(recording, scene, out, *options, afresh=afresh)
    return Labelled(Run.open(out), command_s)


def time_label(
    recording: Path, scene: Path, out: Path, *options: object, afresh: bool = True, source: Path | None = None
) -> float:
    """`source` is another checkout, whose code the command then runs."""
    if afresh:
        shutil.rmtree(out, ignore_errors=True)
    arguments = [COMMAND, "label", recording, "--scene", scene, "--out", out, *options]
    environment = dict(os.environ)
    if source:
        environment["PYTHONPATH"] = os.pathsep.join(str(source / root) for root in SOURCE_ROOTS)

    def run() -> None:
        done = subprocess.run(list(map(str, arguments)), capture_output=True, text=True, env=environment)
        if done.returncode:
            raise SystemExit(done.stderr)

    return seconds(run)


def share(right: int, scored: int) -> str:
    return f"{right}/{scored} ({right / scored:.1%})" if scored else "none scored"
