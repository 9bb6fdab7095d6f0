"""`gazerange render`: a run's labels drawn on its video, or on stills."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image as ImageFile
from pydantic import BaseModel

from gazerange.arguments import as_list
from gazerange.arrays import Image
from gazerange.errors import GazerangeError, InputError, explain
from gazerange.files import atomic_path
from gazerange.labelling.replay import evidence_on
from gazerange.outputs import check_output, refuse_inside_recording
from gazerange.progress import Progress, silent
from gazerange.recordings.video import Video
from gazerange.recordings.video_writer import write_video
from gazerange.reports.drawing import FrameLabel, draw_frame, is_drawn
from gazerange.runs.run import Run
from gazerange.times import NS_PER_S


class Rendered(BaseModel):
    files: list[Path] = []
    frames: int = 0
    error: str | None = None


class Rendering(BaseModel):
    recordings: dict[str, Rendered]


@dataclass(frozen=True)
class _Selection:
    start_s: float
    end_s: float | None
    stills: int | None
    frames: Sequence[int]

    def __post_init__(self) -> None:
        if not 0 <= self.start_s < (np.inf if self.end_s is None else self.end_s):
            raise InputError("--start must be 0 or more, and --end later than that")
        if self.stills is not None and self.stills < 1:
            raise InputError(f"--stills must be at least 1, not {self.stills}")
        if self.frames and (self.stills or self.is_part):
            raise InputError("--frame names its frames itself: leave out --stills, --start and --end")

    @property
    def is_part(self) -> bool:
        return self.start_s > 0 or self.end_s is not None

    def of(self, table: pd.DataFrame, name: str) -> list[int]:
        if self.frames:
            if absent := [index for index in self.frames if not 0 <= index < len(table)]:
                raise InputError(f"{name} has no frame {absent[0]}: it has {len(table)}, from 0")
            return sorted(set(self.frames))
        elapsed_s = (table["timestamp"] - table["timestamp"].iloc[0]) / NS_PER_S
        within = table[elapsed_s.between(self.start_s, self.end_s or np.inf, inclusive="left")]
        if within.empty:
            raise InputError(f"{name} has no frame in that stretch: it lasts {elapsed_s.iloc[-1]:.1f} s")
        return spread_frames(within, self.stills) if self.stills else within["frame_index"].tolist()


def render(
    run: str | Path | Run,
    recordings: str | Sequence[str] = (),
    *,
    out: str | Path | None = None,
    start_s: float = 0,
    end_s: float | None = None,
    stills: int | None = None,
    frames: Sequence[int] = (),
    progress: Progress = silent,
) -> Rendering:
    """Write a video of each recording, or of those named, into its folder of the run or of `out`.

    With `stills` (how many) or `frames` (which), write JPEG files instead.
    """
    run = Run.open(run)
    selection = _Selection(start_s, end_s, stills, frames)
    folders = {name: _folder(run, name, out) for name in as_list(recordings) or run.recordings}
    if not folders:
        raise InputError(f"{run.folder}: no recording in this run could be labelled.")
    results = {}
    for number, (name, folder) in enumerate(folders.items()):

        def report(activity: str, done: float, total: float, before: int = number) -> None:
            progress(activity, before + done / total, len(folders))

        try:
            results[name] = _render_recording(run, name, folder, selection, report)
        except GazerangeError as error:
            if len(folders) == 1:
                raise
            results[name] = Rendered(error=explain(error))
    return Rendering(recordings=results)


def drawn_frames(
    run: Run, name: str, frame_indices: Iterable[int], progress: Progress = silent
) -> Iterator[tuple[FrameLabel, Image]]:
    """Stream the wanted frames in ascending order, each with its row of the table drawn on it."""
    table = run.frame_labels(name, *FrameLabel._fields)
    recording = run.open_recording(name)
    video = recording.require_video()
    run.check_frames(name, recording)
    rows = table.to_numpy()
    frame_indices = sorted(set(frame_indices))
    evidence = dict(zip(frame_indices, evidence_on(run, name, frame_indices, progress), strict=True))
    for frame_index, image in video.frames(frame_indices):
        label, view = FrameLabel(*rows[frame_index]), evidence[frame_index]
        yield label, draw_frame(image, label, view.detections, view.zones, run.manifest.scene)


def spread_frames(table: pd.DataFrame, count: int) -> list[int]:
    """Evenly through the frames that have gaze on a picture, or through all where none has."""
    shown = table[table["gaze_x"].notna() & ~table["reason"].isin(["no_video", "outside_task", "blink"])]
    indices = (table if shown.empty else shown)["frame_index"].to_numpy(np.int64)
    return [int(part[len(part) // 2]) for part in np.array_split(indices, min(count, len(indices)))]


def _folder(run: Run, name: str, out: str | Path | None) -> Path:
    run.entry(name)
    folder = (Path(out or run.folder) / name).resolve()
    refuse_inside_recording(folder)
    return folder


def _is_rendered_still(path: Path) -> bool:
    try:
        with ImageFile.open(path) as still:
            return is_drawn(np.asarray(still.convert("RGB")))
    except OSError:
        return False


def _is_rendered_video(path: Path) -> bool:
    try:
        return is_drawn(Video((path,)).frame(0))
    except InputError:
        return False


def _render_recording(
    run: Run, name: str, folder: Path, selection: _Selection, progress: Progress
) -> Rendered:
    table = run.frame_labels(name, "timestamp", "frame_index", "gaze_x", "reason")
    wanted = selection.of(table, name)

    def images() -> Iterator[Image]:
        for done, (_, image) in enumerate(drawn_frames(run, name, wanted, progress), 1):
            yield image
            progress(f"Rendering {name}", done, len(wanted))

    if selection.stills or selection.frames:
        files = [folder / "stills" / f"frame_{frame_index:06}.jpg" for frame_index in wanted]
        for path in files:
            check_output(path, _is_rendered_still)
        for image, path in zip(images(), files, strict=True):
            with atomic_path(path) as scratch:
                ImageFile.fromarray(image).save(scratch, quality=90)
    else:
        files = [folder / (f"rendered_{wanted[0]}-{wanted[-1]}.mp4" if selection.is_part else "rendered.mp4")]
        check_output(files[0], _is_rendered_video)
        # H.264 that every player accepts has even sides.
        even = (image[: image.shape[0] // 2 * 2, : image.shape[1] // 2 * 2] for image in images())
        write_video(files[0], even, table["timestamp"].to_numpy()[wanted])
    return Rendered(files=files, frames=len(wanted))
