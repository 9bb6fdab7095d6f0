"""`gazerange summarise`."""

from pathlib import Path

from gazerange.errors import InputError
from gazerange.files import replace, write_text
from gazerange.outputs import check_output, json_with, table_with
from gazerange.privacy.words import is_code, is_neutral
from gazerange.progress import Progress, silent
from gazerange.runs.label_sets import labels_of
from gazerange.runs.run import Run
from gazerange.scenes.loading import validated
from gazerange.summaries.condition_table import read_conditions
from gazerange.summaries.conditions import Conditions
from gazerange.summaries.figure_style import FORMATS, figure_names, is_own_figure, save_figure, styled
from gazerange.summaries.results import TABLES, Summary
from gazerange.summaries.run_summary import RunSummary
from gazerange.summaries.settings import FOLDER_NAME, RESULT_NAME, LabelColumn, Settings
from gazerange.summaries.share_figure import share_figure
from gazerange.summaries.timelines import timeline_figure
from gazerange.tables import write_table

FIGURES = ("shares", "timelines")


def summarise(
    run: str | Path | Run,
    out: str | Path | None = None,
    *,
    conditions: str | Path | None = None,
    labels: LabelColumn = "final",
    progress: Progress = silent,
    **rules: float,
) -> Summary:
    """Write tables and figures of time by participant, condition and trial in `out`, by default RUN/summary.

    `conditions` is a table that replaces the NAME.start and NAME.end events. `rules` are `min_dwell_s`,
    `max_break_s`, `near_work_m`, `min_episode_s`, `max_episode_break_s` and `width`, as for the command.
    """
    run = Run.open(run)
    if not run.recordings:
        raise InputError(f"{run.folder}: no recording has been labelled.")
    table = read_conditions(Path(conditions), run) if conditions else None
    settings = validated({"labels": labels, "conditions": table, **rules}, Settings, "summarise")
    folder = Path(out).resolve() if out else run.folder / FOLDER_NAME
    _check_folder(folder)
    found = Conditions(run, table)
    found.refuse_unknown_events()
    summary = RunSummary.of(run, found, settings, progress)

    result = Summary(
        folder=folder,
        settings=settings,
        sample=summary.sample,
        estimates=summary.estimates,
        notes=[str(notice) for notice in summary.notices if not notice.is_error],
        errors=[str(notice) for notice in summary.notices if notice.is_error],
    )
    for name in TABLES:
        write_table(folder / f"{name}.csv", summary.table(name))
    _write_figures(folder, run, summary)
    write_text(folder / RESULT_NAME, result.model_dump_json(indent=2) + "\n")
    return result


def _check_folder(folder: Path) -> None:
    outputs = {RESULT_NAME: json_with("settings", "estimates")}
    outputs |= {f"{name}.csv": table_with(header) for name, header in TABLES.items()}
    outputs |= {f"{name}.{suffix}": is_own_figure for name in FIGURES for suffix in FORMATS}
    for name, is_own in outputs.items():
        check_output(folder / name, is_own)
        if (folder / name).exists():
            # One that Excel has open fails now, and not with half of the files replaced.
            replace(folder / name, folder / name)


def _write_figures(folder: Path, run: Run, summary: RunSummary) -> None:
    labels, conditions = labels_of(run), figure_names(summary.shown_conditions)
    timelines = [
        (_public_name(recording.name, recording.participant, place), recording.timeline)
        for place, recording in enumerate(summary.recordings, 1)
        if recording.timeline
    ]
    with styled():
        figures = share_figure(summary, labels, conditions), timeline_figure(timelines, labels, conditions)
        for name, figure in zip(FIGURES, figures, strict=True):
            for suffix in FORMATS:
                save_figure(figure, folder / f"{name}.{suffix}")


def _public_name(recording: str, participant: str, place: int) -> str:
    """Figures are published, so a name that could be a person's gives way to its place in the tables."""
    if is_neutral(recording) and figure_names([recording])[recording] == recording:
        return recording
    return f"{participant}, recording {place}" if is_code(participant) else f"recording {place}"
