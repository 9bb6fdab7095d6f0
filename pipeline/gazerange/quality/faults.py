"""What is wrong with a recording that opens. Errors would make labels wrong; warnings only cost labels."""

from collections.abc import Iterator

import numpy as np

from gazerange.errors import InputError
from gazerange.quality.gaze_quality import GazeQuality
from gazerange.recordings.recording import Recording
from gazerange.recordings.rotation import UPRIGHT
from gazerange.recordings.streams import usable_gaze
from gazerange.rules.events import event_times_ns, within_task
from gazerange.scenes.parts import TaskEvents
from gazerange.times import NS_PER_S

MAX_CENTRE_OFFSET = 0.1  # of the picture; real lenses are within 0.03
MAX_OVERHANG_S = 5  # Neon's streams start and stop up to about 3 s apart
MAX_GAP_S = 1
MAX_DRIFT_S = 0.25
MAX_SHARE = 0.2  # of gaze that is lost, unusable or outside the picture
NO_VIDEO = "There is no scene video, so only a scene with the `fixed` rule can label it."


def errors_in(recording: Recording) -> Iterator[str]:
    if (video := recording.video) and (camera := recording.camera):
        centre_px = camera.matrix[:2, 2]
        if (abs(centre_px / video.size_px - 0.5) > MAX_CENTRE_OFFSET).any():
            yield (
                f"{video.paths[0]}: the picture is {video.size_px[0]}x{video.size_px[1]}, but the "
                f"calibration is for about {2 * centre_px[0]:.0f}x{2 * centre_px[1]:.0f}. Gaze would "
                "land in the wrong place on a resized video: use the original."
            )
    first_ns, last_ns = recording.gaze["timestamp_ns"].iloc[[0, -1]]
    if len(frames_ns := recording.frame_times_ns):
        first_ns, last_ns = min(first_ns, frames_ns[0]), max(last_ns, frames_ns[-1])
    fixations = recording.fixations
    if (
        fixations is not None
        and not ((fixations["end_ns"] >= first_ns) & (fixations["start_ns"] <= last_ns)).any()
    ):
        yield f"{recording.path}: no fixation lies within the recording. They come from different recordings."


def warnings_in(recording: Recording, quality: GazeQuality, needs_video: bool) -> Iterator[str]:
    if not len(recording.frame_times_ns):
        yield "There is no scene video and no list of its frames, so it cannot be labelled."
    elif recording.video is None and needs_video:
        yield NO_VIDEO
    yield from _rotation(recording)
    if recording.fixations is None and any(path.name.lower() == "fixations.csv" for path in recording.files):
        yield "fixations.csv has a header and no rows, so fixations are detected from the gaze."
    # Eye states and head motion are read only when needed, which may be hours into a run.
    for path in sorted(recording.path.glob("[!.]*.csv")):
        if path.is_file() and not path.stat().st_size:
            yield f"{path.name} is empty. Export or copy it again."
    yield from _coverage(recording)
    yield from _drift(recording)
    if (unusable := 1 - len(usable_gaze(recording.gaze)) / len(recording.gaze)) > MAX_SHARE:
        yield f"{unusable:.0%} of gaze samples are lost, in a blink or not worn."
    if quality.outside_samples > MAX_SHARE * quality.bounded_samples:
        yield f"{quality.outside_samples / quality.bounded_samples:.0%} of the gaze lies outside the picture."
    yield from _task_events(recording)


def _rotation(recording: Recording) -> Iterator[str]:
    if (video := recording.video) is None or recording.gaze_in:
        return
    for path, rotation in zip(video.paths, video.rotations, strict=True):
        if rotation != UPRIGHT:
            yield (
                f"{path.name} has a rotation tag: players {rotation}. The gaze is taken to be in the picture "
                "as stored, and labels are wrong if it is in the picture as displayed. Say which in a "
                "gaze_in column of the --recordings table: stored or displayed."
            )


def _coverage(recording: Recording) -> Iterator[str]:
    frames_ns, gaze_ns = recording.frame_times_ns, recording.gaze["timestamp_ns"].to_numpy()
    if len(frames_ns):
        start_s, end_s = (gaze_ns[[0, -1]] - frames_ns[[0, -1]]) / NS_PER_S
        overhangs_s = {
            "Gaze starts {:.0f} s after the video does.": start_s,
            "Gaze starts {:.0f} s before the video does.": -start_s,
            "Gaze runs on for {:.0f} s after the video ends.": end_s,
            "Gaze stops {:.0f} s before the video ends.": -end_s,
        }
        yield from (text.format(seconds) for text, seconds in overhangs_s.items() if seconds > MAX_OVERHANG_S)
    for name, times_ns in {"video": frames_ns, "gaze": gaze_ns}.items():
        intervals_s = np.diff(times_ns) / NS_PER_S
        if count := np.count_nonzero(intervals_s > MAX_GAP_S):
            gaps = "a gap" if count == 1 else f"{count} gaps, the longest"
            yield f"The {name} has {gaps} of {intervals_s.max():.1f} s."


def _drift(recording: Recording) -> Iterator[str]:
    """The video file's own clock against the timestamps."""
    if (video := recording.video) is None:
        return
    first = 0
    for path, part in zip(video.paths, video.packets, strict=True):
        listed_ns = recording.frame_times_ns[first : first + len(part.times)]
        first += len(part.times)
        drift_s = np.ptp(
            (part.times - part.times[0]) * part.time_base_s - (listed_ns - listed_ns[0]) / NS_PER_S
        )
        if drift_s > MAX_DRIFT_S:
            yield (
                f"{path.name} disagrees with its timestamps by up to {drift_s:.1f} s, though the counts "
                "match. That is harmless only if it was converted frame for frame."
            )


def _task_events(recording: Recording) -> Iterator[str]:
    """The default ones, as no scene is at hand."""
    events, frames_ns, task = recording.events, recording.frame_times_ns, TaskEvents()
    if not len(frames_ns):
        return
    try:
        in_task = within_task(frames_ns, events, task)
    except InputError as error:
        yield f"The task's events do not pair up: {error}"
        return
    starts, ends = (len(event_times_ns(name, events)) for name in task.names)
    if starts != ends:
        yield f"There are {starts} task.start events and {ends} task.end events."
    if not in_task.any():
        yield "No frame lies between task.start and task.end."
