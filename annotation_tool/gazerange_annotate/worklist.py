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
from gazerange.runs.review_codes import why_it_cannot_learn
from gazerange.runs.run import Run
from gazerange.runs.sample import Sample
from gazerange.times import NS_PER_MS
from gazerange_annotate.hints import hints, instructions_of, question
from gazerange_annotate.next_step import quoted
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
    confidence: float | None
    share: float | None
    score: float | None
    vergence_label: str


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
    question: str
    hints: dict[str, str]  # by answer: the scene's labels in order, then none and skip
    instructions: str = ""
    next_step: str = ""  # for the researcher, as is `left_out`
    left_out: str = ""
    objects: dict[str, str] = {}  # those that a reviewer may name, with their labels
    cannot_learn: str = ""  # why corrections cannot become codes
    items: list[Item]


class OpenRecording(NamedTuple):
    video: Video
    fixations: pd.DataFrame
    wearer: str | None


@dataclass(frozen=True)
class Worklist:
    job: Job
    sources: dict[str, OpenRecording]  # by recording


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
    job = _job(run, annotator, items)
    job.next_step = f"To score the run against these labels: gazerange validate {quoted(run.folder)}"
    job.left_out = sample.left_out(run) if sample else ""
    return Worklist(job, sources)


def review_worklist(run: Run, progress: Progress) -> Worklist:
    """The most doubtful first."""
    sources = _open(run, list(run.recordings), progress)
    items: list[Item] = []
    for name, source in sources.items():
        items += _items(run, name, source.fixations, with_automatic=True)
        items.sort(key=lambda item: _review_rank(item, sources[item.recording].video.size_px))
        del items[MAX_FIXATIONS:]
    job, scene = _job(run, None, items), run.manifest.scene
    job.cannot_learn = why_it_cannot_learn(run)
    if job.cannot_learn:
        job.next_step = (
            f"The tables' `final` column has the corrections. Next: gazerange report {quoted(run.folder)}"
        )
    else:
        job.next_step = f"To relabel the run with what you decided: gazerange learn {quoted(run.folder)}"
    if scene.rule == "objects":
        job.objects = {name: label or "none" for name, label in scene.object_labels.items()}
    return Worklist(job, sources)


def _review_rank(item: Item, size_px: tuple[int, int]) -> tuple[int, float]:
    """Lowest for the most doubtful. A source without probabilities has only weaker signs to go by."""
    auto = item.automatic
    assert auto
    if auto.confidence is not None:
        return 0, auto.confidence
    if item.gaze is None or not all(0 <= at < size for at, size in zip(item.gaze, size_px, strict=True)):
        return 3, 0.0  # there is nothing to judge
    if not auto.label:
        return 2, 0.0  # that nothing was found is no evidence that nothing is there
    is_contradicted = auto.vergence_label not in ("", auto.label)
    return 1 if is_contradicted else 2, (auto.share or 0) * (1 if auto.score is None else auto.score)


def _job(run: Run, annotator: str | None, items: list[Item]) -> Job:
    if not items:
        raise InputError(f"{run.folder}: nothing to label, since no fixation has video within the task.")
    return Job(
        id=job_id(run.folder, (annotator or "").casefold()),
        mode="annotate" if annotator else "review",
        annotator=annotator,
        question=question(run.manifest.scene),
        hints=hints(run.manifest.scene),
        instructions=instructions_of(run),
        items=items,
    )


def _open(run: Run, names: list[str], progress: Progress) -> dict[str, OpenRecording]:
    sources = {}
    for done, name in enumerate(names):
        progress("Opening recordings", done, len(names))
        recording = run.open_recording(name)
        if recording.video is None:
            log.warning("%s has no scene video, so it is left out.", name)
        else:
            run.check_frames(name, recording)
            sources[name] = OpenRecording(recording.video, run.fixation_labels(name), recording.wearer)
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
                vergence_label=row["vergence_label"],
                **{key: None if pd.isna(row[key]) else row[key] for key in ("confidence", "share", "score")},
            )
        items.append(item)
    return items


def _point(x_px: float, y_px: float) -> Point | None:
    return None if pd.isna(x_px) or pd.isna(y_px) else (round(x_px, 1), round(y_px, 1))
