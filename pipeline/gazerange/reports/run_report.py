"""`gazerange report`: a run as one HTML file."""

import logging
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from gazerange.errors import InputError, explain
from gazerange.labels import COLOURS
from gazerange.progress import Progress, silent
from gazerange.quality.checks import RecordingCheck, inspect
from gazerange.reports import charts, run_tables
from gazerange.reports.analysis_tables import SettingTables
from gazerange.reports.html import write_report
from gazerange.reports.methods import methods_paragraph
from gazerange.reports.saved_results import OutOfDate, saved_analysis, saved_validation
from gazerange.runs.run import Run
from gazerange.validation.display import validation_notes, validation_tables

log = logging.getLogger(__name__)

REPORT_NAME = "report.html"
Saved = TypeVar("Saved")


class Report(BaseModel):
    path: Path
    recordings: int
    pictures: int
    validation: bool  # whether the page shows one
    analysis: bool
    notices: list[str]  # what was left out, and why


@dataclass
class _Section:
    """What the page says of one recording."""

    labels: Counter[str]
    reasons: Counter[str]
    corrected_frames: int
    timeline: str | None
    warnings: list[str]
    check: RecordingCheck | None = None
    pictures: list[tuple[str, str]] = field(default_factory=list)  # caption and source


def report(run: str | Path | Run, *, pictures: bool = False, progress: Progress = silent) -> Report:
    """Write RUN/report.html. It holds scene pictures, which may show people, only with `pictures`."""
    run = Run.open(run)
    entries = run.manifest.recordings.items()
    notices = [f"{name} could not be labelled: {entry.error}" for name, entry in entries if entry.error]
    sections: dict[str, _Section] = {}
    for name in run.recordings:
        progress("Reading recordings", len(sections), len(run.recordings))
        sections[name] = _section(run, name, pictures, notices)
    progress("Reading recordings", len(sections), len(run.recordings))
    validation = _if_current(saved_validation, run, "validation", "validate", notices)
    analysis = _if_current(saved_analysis, run, "analysis", "analyse", notices)

    counts = {name: section.labels for name, section in sections.items()}
    reasons = sum((section.reasons for section in sections.values()), Counter[str]())
    path = run.folder / REPORT_NAME
    write_report(
        path,
        "run_report.html",
        title=f"Viewing distance: {run.folder.name}",
        manifest=run.manifest,
        notices=notices,
        sections=sections,
        colours=COLOURS,
        shares=run_tables.label_shares(run, counts),
        reasons=run_tables.unassigned_reasons(reasons, sum(count.total() for count in counts.values())),
        anchors=run_tables.anchor_cases(run),
        opinions=run_tables.second_opinions(run),
        quality=run_tables.data_quality({name: part.check for name, part in sections.items() if part.check}),
        validation=validation,
        validation_tables=validation_tables,
        validation_notes=validation_notes,
        analysis=analysis,
        setting_tables=SettingTables,
        charts=charts,
        methods=methods_paragraph(run.manifest),
    )
    for notice in notices:
        log.warning("%s", notice)
    return Report(
        path=path,
        recordings=len(sections),
        pictures=sum(len(section.pictures) for section in sections.values()),
        validation=validation is not None,
        analysis=analysis is not None,
        notices=notices,
    )


def _section(run: Run, name: str, pictures: bool, notices: list[str]) -> _Section:
    frames = run.frame_labels(name, "timestamp", "auto", "final", "reason", "vergence_label")
    section = _Section(
        labels=Counter(frames["final"].tolist()),
        reasons=Counter(frames.loc[frames["final"] == "", "reason"].tolist()),
        corrected_frames=int((frames["final"] != frames["auto"]).sum()),
        timeline=charts.timeline(frames) if len(frames) else None,
        warnings=run.entry(name).warnings,
    )
    try:
        section.check = inspect(run.open_recording(name))
        section.warnings = list(dict.fromkeys([*section.warnings, *section.check.warnings]))
        if pictures and section.check.has_video:
            from gazerange.reports.scene_pictures import scene_pictures  # needs OpenCV, which loads slowly

            section.pictures = scene_pictures(run, name)
    except (InputError, OSError) as error:
        notices.append(f"{name} is shown from its labels alone. {explain(error)}")
    return section


def _if_current(
    read: Callable[[Run], Saved], run: Run, what: str, command: str, notices: list[str]
) -> Saved | None:
    try:
        return read(run)
    except OutOfDate:
        notices.append(
            f"The saved {what} is of other labels, and is left out. Run `gazerange {command}` again."
        )
        return None
