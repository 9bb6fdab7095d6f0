"""`gazerange report`: a run as one HTML file."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from gazerange.analysis.results import Analysis
from gazerange.labels import label_colours
from gazerange.outputs import check_output
from gazerange.privacy.key import Key
from gazerange.progress import Progress, silent
from gazerange.reports import charts, run_tables
from gazerange.reports.accuracy import accuracy_sentences
from gazerange.reports.analysis_tables import SettingTables
from gazerange.reports.attention import findings, notice_lines
from gazerange.reports.html import is_report, write_report
from gazerange.reports.methods import libraries_used, methods_paragraph, model_table
from gazerange.reports.names import KEY_NAME, Codes, Names
from gazerange.reports.saved_results import OutOfDate, saved_analysis, saved_validations
from gazerange.reports.sections import Section, recording_section
from gazerange.runs.label_sets import labels_of
from gazerange.runs.run import Run
from gazerange.summaries.conditions import Conditions
from gazerange.summaries.display import corrected_table, sample_advice, share_table
from gazerange.summaries.figure_style import figure_names, styled
from gazerange.summaries.results import Notice
from gazerange.summaries.run_summary import RunSummary
from gazerange.summaries.settings import saved_settings
from gazerange.validation.display import validation_notes, validation_tables
from gazerange.validation.results import Validation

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
    settings = saved_settings(run.folder)
    summary = RunSummary.of(run, Conditions(run, settings.conditions), settings, progress)
    sections: dict[str, Section] = {}
    for recording in summary.recordings:
        sections[recording.name] = recording_section(run, recording, settings.labels, pictures)
        progress("Reading recordings", len(sections), len(run.recordings))
    notices = [*_recording_notices(run, sections), *summary.notices]
    validations = _if_current(saved_validations, run, "validation", "validate", notices) or []
    analysis = _if_current(saved_analysis, run, "analysis", "analyse", notices)

    wearers = {name: section.wearer for name, section in sections.items()}
    names = Codes(run, key, wearers) if key else Names(run)
    with styled():
        _write_page(path, summary, sections, validations, analysis, notices, names)
    for notice in notices:
        log.warning("%s", notice)
    return Report(
        path=path,
        key=key.save() if key else None,
        recordings=len(sections),
        pictures=sum(len(section.pictures) for section in sections.values()),
        validation=bool(validations),
        analysis=analysis is not None,
        notices=list(map(str, notices)),
    )


def _write_page(
    path: Path,
    summary: RunSummary,
    sections: dict[str, Section],
    validations: list[Validation],
    analysis: Analysis | None,
    notices: list[Notice],
    names: Names,
) -> None:
    run = names.run
    estimates = [estimate for estimate in summary.estimates if estimate.condition in summary.shown_conditions]
    warned = [name for name, section in sections.items() if section.warnings]
    attention = [*notice_lines(notices, names), *findings(summary, validations, warned, names)]
    reasons = sum((section.reasons for section in sections.values()), Counter[str]())
    checks = {name: section.check for name, section in sections.items() if section.check}
    reviewed_frames = sum(section.reviewed_frames for section in sections.values())
    write_report(
        path,
        "run_report.html",
        title=names.title(),
        names=names,
        manifest=run.manifest,
        labels=labels_of(run),
        summary=summary,
        conditions=figure_names(summary.shown_conditions, names.scene_text),
        shares=share_table(estimates, names.scene_text),
        corrected_shares=corrected_table(estimates, names.scene_text),
        advice=sample_advice(summary.sample, summary.settings.width),
        reviewed_frames=reviewed_frames,
        accuracies=[" ".join(accuracy_sentences(validation)) for validation in validations],
        attention=attention,
        recording_shares=run_tables.recording_shares(run, summary, names),
        reasons=run_tables.unassigned_reasons(reasons, sum(section.frames for section in sections.values())),
        anchors=run_tables.anchor_cases(run),
        dioptre_fits=run_tables.dioptre_fits(run, names),
        opinions=run_tables.second_opinions(run, names),
        sections=sections,
        warnings={name: [names.warning(name, text) for text in sections[name].warnings] for name in sections},
        colours=label_colours(labels_of(run)),
        label_names=figure_names(labels_of(run)),
        quality=run_tables.data_quality(checks, names),
        validations=list(map(names.validation, validations)),
        validation_tables=validation_tables,
        validation_notes=validation_notes,
        analysis=analysis,
        setting_tables=SettingTables,
        charts=charts,
        methods=methods_paragraph(run, summary, validations, reviewed_frames, names.scene_text),
        models=model_table(run),
        libraries=libraries_used(run, analysis),
    )


def _recording_notices(run: Run, sections: dict[str, Section]) -> Iterator[Notice]:
    for name, entry in run.manifest.recordings.items():
        if entry.error:
            yield Notice(name, "could not be labelled", entry.error)
        elif error := sections[name].error:
            yield Notice(name, "is shown from its labels alone", error)


def _if_current(
    read: Callable[[Run], Saved], run: Run, what: str, command: str, notices: list[Notice]
) -> Saved | None:
    try:
        return read(run)
    except OutOfDate:
        stale = f"The saved {what} is of other labels, and is left out. Run `gazerange {command}` again"
        notices.append(Notice("", stale))
        return None
