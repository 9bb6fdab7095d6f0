"""The report's tables about a run's labels and recordings."""

from collections import Counter
from collections.abc import Iterable

from gazerange.display import UNDEFINED, TextTable, decimal, percent, ratio
from gazerange.quality.checks import RecordingCheck
from gazerange.quality.gaze_quality import FIGURES, pooled
from gazerange.reports.names import Names
from gazerange.runs.label_sets import labels_of
from gazerange.runs.manifest import AnchorCases
from gazerange.runs.run import Run
from gazerange.summaries.results import ALL as WHOLE_TASK
from gazerange.summaries.results import UNASSIGNED
from gazerange.summaries.run_summary import RunSummary

ALL = "All recordings"
MEANINGS = {
    "no_gaze": "No gaze sample close enough in time",
    "not_worn": "The glasses were off",
    "blink": "During a blink",
    "gaze_outside_frame": "Gaze fell outside the picture",
    "no_object": "None of the scene's objects under the gaze",
    "no_anchor": "No anchor in view to set the zones",
    "outside_zones": "Gaze in none of the zones",
    "no_depth": "No distance known for the frame",
    "outside_bins": "Farther than the last label's bin",
    "": "Cleared by a reviewer",
}
CASES = {
    "both": "Both anchors",
    "far_only": "Far anchor only",
    "near_only": "Near anchor only",
    "neither": "Neither",
}


def recording_shares(run: Run, summary: RunSummary, names: Names) -> TextTable:
    """Of each recording's whole task."""
    rows = []
    for recording in summary.recordings:
        if whole := recording.conditions.get(WHOLE_TASK):
            shares = [percent(ratio(seconds, whole.seconds.sum())) for seconds in whole.seconds]
            who = [names.recording(recording.name), names.participant(run.entry(recording.name).participant)]
            rows.append([*who, decimal(whole.seconds.sum(), 1), *shares])
    return TextTable(["Recording", "Participant", "Seconds", *labels_of(run), UNASSIGNED], rows)


def unassigned_reasons(reasons: Counter[str], frames: int) -> TextTable:
    rows = [
        [
            reason,
            MEANINGS.get(reason, ""),
            f"{count:,}",
            _share(count, reasons.total()),
            _share(count, frames),
        ]
        for reason, count in reasons.most_common()
    ]
    return TextTable(["Reason", "Meaning", "Frames", "Of unassigned", "Of the task"], rows)


def anchor_cases(run: Run) -> TextTable:
    """The paper's Table 3, which only the `zones` rule has."""
    tables = [entry.table3 for entry in run.recordings.values() if entry.table3]
    stages = [
        _total(table.before_estimation for table in tables),
        _total(table.after_estimation for table in tables),
    ]
    rows = [
        [
            name,
            *(cell for stage in stages for cell in (f"{stage[case]:,}", _share(stage[case], stage.total()))),
        ]
        for case, name in CASES.items()
        if tables
    ]
    return TextTable(["In view", "Frames before", "Share", "Frames after", "Share"], rows)


def second_opinions(run: Run, names: Names) -> TextTable:
    fits = {entry.participant: entry.vergence for entry in run.recordings.values() if entry.vergence}
    if not any(fit.classes for fit in fits.values()):
        fits = {}
    rows = [
        [
            names.participant(participant),
            ", ".join(fit.classes) or "nothing",
            fit.note,
            f"{fit.held_out_correct:,} of {fit.fixations:,}" if fit.classes else UNDEFINED,
        ]
        for participant, fit in fits.items()
    ]
    return TextTable(["Participant", "Can name", "Note", "Held-out fixations agreeing"], rows)


def dioptre_fits(run: Run, names: Names) -> TextTable:
    fits = {entry.participant: entry.vergence.dioptres for entry in run.recordings.values() if entry.vergence}
    rows = [
        [
            names.participant(participant),
            fit.note if fit.used else f"None given. {fit.note}",
            f"{fit.fixations:,}",
            "{:.2f} to {:.2f}".format(*fit.range_dioptres) if fit.range_dioptres else UNDEFINED,
            UNDEFINED if fit.held_out_error_dioptres is None else f"{fit.held_out_error_dioptres:.2f}",
        ]
        for participant, fit in fits.items()
        if fit
    ]
    return TextTable(["Participant", "Note", "Fixations", "Range (D)", "Held-out error (D)"], rows)


def data_quality(checks: dict[str, RecordingCheck], names: Names) -> TextTable:
    qualities = [(names.recording(name), check.quality) for name, check in checks.items() if check.quality]
    if len(qualities) > 1:
        qualities.append((ALL, pooled([quality for _, quality in qualities])))
    return TextTable(["Recording", *FIGURES], [[name, *quality.cells()] for name, quality in qualities])


def _total(cases: Iterable[AnchorCases]) -> Counter[str]:
    return sum((Counter(each.model_dump()) for each in cases), Counter())


def _share(part: int, whole: int) -> str:
    return percent(ratio(part, whole))
