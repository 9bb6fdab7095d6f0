"""`gazerange report`: a run as one HTML file."""

import logging
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from gazerange.errors import InputError, explain
from gazerange.labels import label_colours
from gazerange.outputs import check_output
from gazerange.privacy.key import Key
from gazerange.progress import Progress, silent
from gazerange.quality.checks import RecordingCheck, inspect
from gazerange.reports import charts, run_tables
from gazerange.reports.analysis_tables import SettingTables
from gazerange.reports.html import is_report, write_report
from gazerange.reports.methods import methods_paragraph
from gazerange.reports.names import KEY_NAME, Codes, Names
from gazerange.reports.saved_results import OutOfDate, saved_analysis, saved_validation
from gazerange.runs.label_sets import labels_of
from gazerange.runs.run import Run
from gazerange.validation.display import validation_notes, validation_tables

log = logging.getLogger(__name__)

REPORT_NAME = "report.html"
Saved = TypeVar("Saved")


class Report(BaseModel):
    path: Path
    key: Path | None  # says what the codes stand for; None where there are none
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
    wearer: str | None = None
    error: str | None = None  # why the recording could not be read
    pictures: list[tuple[str, str]] = field(default_factory=list)  # caption and source


def report(
    run: str | Path | Run, *, pictures: bool = False, keep_names: bool = False, progress: Progress = silent
) -> Report:
    """Write RUN/report.html, with codes for people and recordings unless `keep_names`.

    It holds scene pictures, which may show people, only with `pictures`.
    """
    run = Run.open(run)
    path = run.folder / REPORT_NAME
    check_output(path, is_report)
    key = None if keep_names else Key(run.folder / KEY_NAME)
    sections: dict[str, _Section] = {}
    for name in run.recordings:
        progress("Reading recordings", len(sections), len(run.recordings))
        sections[name] = _section(run, name, pictures)
    progress("Reading recordings", len(sections), len(run.recordings))
    outdated: list[str] = []
    validation = _if_current(saved_validation, run, "validation", "validate", outdated)
    analysis = _if_current(saved_analysis, run, "analysis", "analyse", outdated)

    wearers = {name: section.wearer for name, section in sections.items()}
    names = Codes(run, key, wearers) if key else Names(run)

    counts = {name: section.labels for name, section in sections.items()}
    reasons = sum((section.reasons for section in sections.values()), Counter[str]())
    checks = {name: section.check for name, section in sections.items() if section.check}
    write_report(
        path,
        "run_report.html",
        title=names.title(),
        names=names,
        manifest=run.manifest,
        notices=_notices(run, sections, names) + outdated,
        sections=sections,
        warnings={name: [names.warning(name, text) for text in sections[name].warnings] for name in sections},
        labels=labels_of(run),
        colours=label_colours(labels_of(run)),
        shares=run_tables.label_shares(run, counts, names),
        reasons=run_tables.unassigned_reasons(reasons, sum(count.total() for count in counts.values())),
        anchors=run_tables.anchor_cases(run),
        opinions=run_tables.second_opinions(run, names),
        quality=run_tables.data_quality(checks, names),
        validation=names.validation(validation) if validation else None,
        validation_tables=validation_tables,
        validation_notes=validation_notes,
        analysis=analysis,
        setting_tables=SettingTables,
        charts=charts,
        methods=methods_paragraph(run.manifest, names.scene_text),
    )
    notices = _notices(run, sections, Names(run)) + outdated
    for notice in notices:
        log.warning("%s", notice)
    return Report(
        path=path,
        key=key.save() if key else None,
        recordings=len(sections),
        pictures=sum(len(section.pictures) for section in sections.values()),
        validation=validation is not None,
        analysis=analysis is not None,
        notices=notices,
    )


def _notices(run: Run, sections: dict[str, _Section], names: Names) -> list[str]:
    notices = []
    for name, entry in run.manifest.recordings.items():
        if entry.error:
            notices.append(names.notice(name, "could not be labelled", entry.error))
        elif error := sections[name].error:
            notices.append(names.notice(name, "is shown from its labels alone", error))
    return notices


def _section(run: Run, name: str, pictures: bool) -> _Section:
    frames = run.frame_labels(name, "timestamp", "auto", "final", "reason", "vergence_label")
    section = _Section(
        labels=Counter(frames["final"].tolist()),
        reasons=Counter(frames.loc[frames["final"] == "", "reason"].tolist()),
        corrected_frames=int((frames["final"] != frames["auto"]).sum()),
        timeline=charts.timeline(frames, labels_of(run)) if len(frames) else None,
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
