"""The fixations to show, in order, with all that the page may know about them."""

import logging
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import BaseModel

from gazerange.detections import Point
from gazerange.errors import InputError
from gazerange.progress import Progress
from gazerange.recordings.video import Video
from gazerange.runs.run import Run
from gazerange.times import NS_PER_MS
from gazerange_annotate.hints import hints
from gazerange_annotate.sample import Sample
from gazerange_annotate.server import job_id

MAX_FIXATIONS = 200_000
CONTEXT_NS = 400 * NS_PER_MS  # shown on each side of the fixation
CONTEXT_STEP = 4  # context comes from every fourth frame, so that neighbouring fixations share it
MAX_CONTEXT_FRAMES = 12

log = logging.getLogger("gazerange.annotate")


class Automatic(BaseModel):
    """What only a reviewer sees."""

    label: str
    object: str
    share: float | None
    score: float | None
    vergence_label: str

    def rank(self) -> tuple[bool, float]:
        """Lowest where the eyes contradict the picture, then where the picture's evidence is weakest."""
        contradicted = bool(self.label and self.vergence_label and self.label != self.vergence_label)
        return not contradicted, (self.share or 0) * (1 if self.score is None else self.score)


class Item(BaseModel):
    recording: str
    fixation_id: int
    span: str  # start and end in ns, as text, since JavaScript would round them
    frame: int
    gaze: Point | None
    context: list[tuple[int, Point | None]]  # frames around it, each with its gaze
    automatic: Automatic | None = None


class Job(BaseModel):
    """What the page is sent."""

    id: str
    mode: Literal["annotate", "review"]
    annotator: str | None
    hints: dict[str, str]  # by answer: the scene's labels in order, then none and skip
    items: list[Item]


class Source(NamedTuple):
    video: Video
    fixations: pd.DataFrame
    wearer: str | None


@dataclass(frozen=True)
class Worklist:
    job: Job
    sources: dict[str, Source]  # by recording


def span_of(start_ns: int, end_ns: int) -> str:
    return f"{start_ns}..{end_ns}"


def annotation_worklist(run: Run, annotator: str, sample: Sample | None, progress: Progress) -> Worklist:
    """In order of time, and blind."""
    names = [name for name in run.recordings if sample is None or name in sample.fixations]
    sources, items = _open(run, names, progress), []
    for name, source in sources.items():
        table = source.fixations
        wanted = table[table["fixation_id"].isin(sample.fixations[name])] if sample else table
        items += _items(run, name, wanted, with_automatic=False)
        if len(items) > MAX_FIXATIONS:
            raise InputError(
                f"{run.folder}: over {MAX_FIXATIONS:,} fixations to label. "
                "Draw a sample with --participants or --fixations."
            )
    return Worklist(_job(run, annotator, items), sources)


def review_worklist(run: Run, progress: Progress) -> Worklist:
    """The most doubtful first."""
    sources = _open(run, list(run.recordings), progress)
    items: list[Item] = []
    for name, source in sources.items():
        items += _items(run, name, source.fixations, with_automatic=True)
        items.sort(key=lambda item: item.automatic.rank() if item.automatic else ())
        del items[MAX_FIXATIONS:]
    return Worklist(_job(run, None, items), sources)


def _job(run: Run, annotator: str | None, items: list[Item]) -> Job:
    if not items:
        raise InputError(f"{run.folder}: nothing to label, since no fixation has video within the task.")
    return Job(
        id=job_id(run.folder, (annotator or "").casefold()),
        mode="annotate" if annotator else "review",
        annotator=annotator,
        hints=hints(run.manifest.scene),
        items=items,
    )


def _open(run: Run, names: list[str], progress: Progress) -> dict[str, Source]:
    sources = {}
    for done, name in enumerate(names):
        progress("Opening recordings", done, len(names))
        recording = run.open_recording(name)
        if recording.video is None:
            log.warning("%s has no scene video, so it is left out.", name)
        else:
            run.check_frames(name, recording)
            sources[name] = Source(recording.video, run.fixation_labels(name), recording.wearer)
    progress("Opening recordings", len(names), len(names))
    return sources


def _items(run: Run, name: str, fixations: pd.DataFrame, with_automatic: bool) -> list[Item]:
    frames = run.frame_labels(name, "timestamp", "gaze_x", "gaze_y", "reason").iloc[::CONTEXT_STEP]
    frames = frames[frames["reason"] != "no_video"]
    grid = list(zip(frames.index, map(_point, frames["gaze_x"], frames["gaze_y"]), strict=True))
    shown = fixations[fixations["frames"] > 0]
    firsts = frames["timestamp"].searchsorted(shown["start_timestamp"] - CONTEXT_NS).tolist()
    ends = frames["timestamp"].searchsorted(shown["end_timestamp"] + CONTEXT_NS, "right").tolist()
    items = []
    for row, first, end in zip(shown.to_dict("records"), firsts, ends, strict=True):
        picks = np.linspace(first, end - 1, min(end - first, MAX_CONTEXT_FRAMES)).round()
        item = Item(
            recording=name,
            fixation_id=row["fixation_id"],
            span=span_of(row["start_timestamp"], row["end_timestamp"]),
            frame=row["middle_frame"],
            gaze=_point(row["gaze_x"], row["gaze_y"]),
            context=[grid[int(pick)] for pick in picks],
        )
        if with_automatic:
            item.automatic = Automatic(
                label=row["auto"],
                object=row["object"],
                share=None if pd.isna(row["share"]) else row["share"],
                score=None if pd.isna(row["score"]) else row["score"],
                vergence_label=row["vergence_label"],
            )
        items.append(item)
    return items


def _point(x_px: float, y_px: float) -> Point | None:
    return None if pd.isna(x_px) or pd.isna(y_px) else (round(x_px, 1), round(y_px, 1))
