"""What the report shows of one recording."""

from collections import Counter
from dataclasses import dataclass, field

from gazerange.errors import InputError, explain
from gazerange.quality.checks import RecordingCheck, inspect
from gazerange.runs.label_sets import labels_of
from gazerange.runs.run import Run
from gazerange.summaries.dwells import in_task, timed_frames
from gazerange.summaries.recording import RecordingSummary
from gazerange.summaries.settings import LabelColumn
from gazerange.summaries.timelines import Timeline, sampled_categories


@dataclass
class Section:
    frames: int  # in the task
    reasons: Counter[str]
    reviewed_frames: int
    timelines: dict[str, Timeline]
    warnings: list[str]
    check: RecordingCheck | None = None
    wearer: str | None = None
    error: str | None = None  # why the recording could not be read
    pictures: list[tuple[str, str]] = field(default_factory=list)  # caption and source


def recording_section(run: Run, summary: RecordingSummary, column: LabelColumn, pictures: bool) -> Section:
    name = summary.name
    frames = run.frame_labels(name, "timestamp", "auto", "final", "reason", "vergence_label")
    timelines = {"": summary.timeline} if summary.timeline else {}
    if summary.timeline and (frames["vergence_label"] != "").any():
        opinion = timed_frames(frames, "vergence_label", labels_of(run))
        categories = sampled_categories(opinion, frames["timestamp"].iat[0], summary.timeline.seconds)
        timelines = {"label": summary.timeline, "vergence": Timeline(summary.timeline.seconds, categories)}
    frames = frames[in_task(frames)]
    section = Section(
        frames=len(frames),
        reasons=Counter(frames.loc[frames[column] == "", "reason"].tolist()),
        reviewed_frames=int((frames[column] != frames["auto"]).sum()),
        timelines=timelines,
        warnings=run.entry(name).warnings,
    )
    try:
        recording = run.open_recording(name)
        section.wearer, section.check = recording.wearer, inspect(recording)
        section.warnings = list(dict.fromkeys([*section.warnings, *section.check.warnings]))
        if pictures and section.check.has_video:
            from gazerange.reports.scene_pictures import scene_pictures  # needs OpenCV, which loads slowly

            section.pictures = scene_pictures(run, name)
    except (InputError, OSError) as error:
        section.error = explain(error)
    return section
