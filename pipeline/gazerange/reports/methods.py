"""A methods paragraph that can be pasted into a paper, and the tables of models and software behind it."""

from collections.abc import Mapping, Sequence

from gazerange.analysis.results import Analysis
from gazerange.display import TextTable, counted, decimal, listed
from gazerange.recordings.fixations import MIN_FIXATION_S, SACCADE_DEG_S
from gazerange.reports.accuracy import accuracy_sentences, coding_sentence
from gazerange.reports.rule_descriptions import Scrub, Sentences, model_name, rule_sentences
from gazerange.rules.events import comparable_name
from gazerange.runs.hashes import video_hash
from gazerange.runs.run import Run
from gazerange.summaries.results import ALL
from gazerange.summaries.run_summary import RunSummary
from gazerange.summaries.settings import Settings
from gazerange.validation.results import Validation

UNASSIGNED_BY_THE_TRACKER = {
    "blink": "during blinks",
    "not_worn": "with the glasses off",
    "no_gaze": "without gaze",
    "gaze_outside_frame": "with gaze outside the picture",
}
MODEL_LIBRARIES = ("torch", "transformers")
VIDEO_LIBRARIES = ("av", "opencv-python-headless")


def methods_paragraph(
    run: Run,
    summary: RunSummary,
    validations: Sequence[Validation] = (),
    reviewed_frames: int = 0,
    scrub: Scrub = str,
) -> str:
    """Each part speaks only of what happened in this run."""
    sentences = [*_material(run, summary, scrub), *_fixations(run), *rule_sentences(run.manifest, scrub)]
    sentences += _exclusions(run, scrub)
    for validation in validations:
        sentences += [coding_sentence(validation), *accuracy_sentences(validation)]
    if reviewed_frames:
        sentences.append(f"A reviewer corrected the labels of {counted(reviewed_frames, 'frame')}.")
    sentences += _measures(summary)
    if any(recording.rows["distances"] for recording in summary.recordings):
        sentences += _metres(run, summary.settings)
    return " ".join(filter(None, sentences))


def _material(run: Run, summary: RunSummary, scrub: Scrub) -> Sentences:
    entries = run.recordings.values()
    program = f"gazerange {run.manifest.libraries.get('gazerange', '')}".strip()
    labels = [
        f"{name} ({scrub(label.meaning).rstrip('.')})" if label.meaning else name
        for name, label in run.manifest.scene.labels.items()
    ]
    participants = counted(len(summary.by_participant), "participant")
    frames = counted(sum(entry.frames for entry in entries), "scene frame")
    yield (
        f"Gaze in {counted(len(entries), 'recording')} from {participants} ({frames}) was labelled as "
        f"{listed(labels, 'or')} with {program}."
    )
    if shifted := sum(any(entry.gaze_offset_px) for entry in entries):
        yield f"Gaze was corrected by a constant offset in {counted(shifted, 'recording')}."


def _fixations(run: Run) -> Sentences:
    origins = [entry.fixations_detected for entry in run.recordings.values() if entry.fixations]
    detected = (
        f"detected by a velocity threshold ({SACCADE_DEG_S:g}°/s, at least {1000 * MIN_FIXATION_S:g} ms), "
        "allowing for head motion where a gyroscope or the video gave it"
    )
    if None in origins:
        yield f"Fixations were the eye tracker's own or, where it gave none, {detected}."
    elif True in origins and False in origins:
        lacking = counted(origins.count(True), "recording")
        yield f"Fixations were the eye tracker's own, except in {lacking}, where they were {detected}."
    elif origins:
        yield f"Fixations were {detected}." if origins[0] else "Fixations were the eye tracker's own."


def _exclusions(run: Run, scrub: Scrub) -> Sentences:
    entries = run.recordings.values()
    reasons = {reason for entry in entries for reason in entry.unassigned}
    if causes := [cause for reason, cause in UNASSIGNED_BY_THE_TRACKER.items() if reason in reasons]:
        yield f"Frames {listed(causes, 'or')} were left unassigned."
    events = {comparable_name(event) for entry in entries for event in entry.events or ()}
    edges = zip(("before", "after"), run.manifest.scene.task.names, strict=True)
    outside = [f"{side} the event “{scrub(name)}”" for side, name in edges if comparable_name(name) in events]
    if "outside_task" in reasons:
        yield f"Frames {listed(outside, 'or') or 'outside the task'} were excluded."
    if "no_video" in reasons:
        yield "Frames without a scene picture were excluded."


def _measures(summary: RunSummary) -> Sentences:
    settings = summary.settings
    total_s = next((estimate.of_seconds for estimate in summary.estimates if estimate.condition == ALL), 0)
    total = f"{decimal(total_s / 60, 1)} min" if total_s > 180 else f"{decimal(total_s, 1)} s"
    pooled = ", pooled over participants" * (len(summary.by_participant) > 1)
    yield f"Shares are of the time in the task ({total}){pooled}, unassigned time included."
    if len(summary.shown_conditions) > 1:
        by_times = any(not row.events for row in settings.conditions or ())
        marks = "given times" if by_times else "events in the recordings"
        yield f"The trials of each condition were delimited by {marks}."
    yield (
        f"A dwell was at least {1000 * settings.min_dwell_s:g} ms on one label, continuing through breaks of "
        f"up to {1000 * settings.max_break_s:g} ms."
    )
    if sample := summary.sample:
        yield (
            "Shares were corrected for labelling errors by prediction-powered inference (Angelopoulos et "
            f"al., 2023), from a sample of {counted(sample.codes, 'fixation')} of "
            f"{counted(sample.participants, 'participant')}, labelled blind by "
            f"{counted(sample.coders, 'coder')}, weighted by duration and stratified by recording."
        )
    else:
        yield "Shares were not corrected for labelling errors."


def _metres(run: Run, settings: Settings) -> Sentences:
    scene = run.manifest.scene
    if run.manifest.depth and scene.rule != "depth":
        yield "Distances that had been determined beforehand were used on the frames that had one."
    if scene.rule == "objects" and any(thing.size_cm for thing in scene.objects.values()):
        yield "The distance of an object of known size was estimated from the angle that it subtended."
    yield (
        "Dioptres were the reciprocal of the distance in metres, averaged over time. A near-work episode was "
        f"at least {settings.min_episode_s:g} s nearer than {settings.near_work_m:g} m, continuing through "
        f"breaks of up to {settings.max_episode_break_s:g} s."
    )


def model_table(run: Run) -> TextTable:
    rows = [
        [model_name(run.manifest, role), pin.repository or "a local folder", pin.revision or "", pin.sha256]
        for role, pin in run.manifest.models.items()
    ]
    return TextTable(["Model", "Source", "Revision", "SHA-256 of the weights"], rows, text_columns=4)


def libraries_used(run: Run, analysis: Analysis | None) -> Mapping[str, str]:
    """run.json lists all that were installed."""
    unused: tuple[str, ...] = () if run.manifest.models else MODEL_LIBRARIES
    if not any(video_hash(entry.sha256) for entry in run.recordings.values()):
        unused += VIDEO_LIBRARIES
    used = {name: version for name, version in run.manifest.libraries.items() if name not in unused}
    return used | (analysis.libraries if analysis and analysis.classification else {})
