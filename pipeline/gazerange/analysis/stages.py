"""The stages of an analysis: each participant, then statistics and classifiers, then the files."""

from collections import defaultdict
from functools import partial
from importlib import import_module
from pathlib import Path

import pandas as pd

from gazerange.analysis.classifiers import run_experiment
from gazerange.analysis.earlier import refuse_poorer_tables
from gazerange.analysis.experiments import plan_experiments, summarise_folds, window_lengths_s
from gazerange.analysis.freshness import labels_digest
from gazerange.analysis.headlines import headline_figures
from gazerange.analysis.participant import ParticipantTables, stack, study_participant
from gazerange.analysis.results import (
    MIN_PARTICIPANTS,
    NO_EYE_STATES,
    RESULT_NAME,
    TABLES,
    Analysis,
    Row,
    Setting,
)
from gazerange.analysis.samples import FEATURE_GROUPS, FEATURES
from gazerange.analysis.settings import group_recordings
from gazerange.analysis.statistics import compare_distances
from gazerange.files import write_text
from gazerange.labels import Labels, are_distances
from gazerange.progress import Progress
from gazerange.runner import Runner
from gazerange.runs.label_sets import labels_of
from gazerange.runs.run import Run
from gazerange.summaries.settings import LabelColumn
from gazerange.tables import write_table

LIBRARIES = ("scipy", "sklearn", "statsmodels", "xgboost")


def run_stages(
    runs: list[Run], folder: Path, labels: LabelColumn, full: bool, progress: Progress, runner: Runner
) -> Analysis:
    digests = {str(run.folder): labels_digest(run) for run in runs}
    groups, label_names = group_recordings(runs), labels_of(runs[0])
    settings = {name: Setting(participants=0, recordings=0) for name, _ in groups}
    parts: dict[str, list[pd.DataFrame]] = defaultdict(list)
    findings: dict[str, list[ParticipantTables]] = defaultdict(list)
    progress("Reading eye states", 0, len(groups))
    work = partial(study_participant, labels, window_lengths_s(full))
    results = zip(groups.items(), runner.map(work, list(groups.values())), strict=True)
    for done, (((setting, participant), sources), found) in enumerate(results, 1):
        settings[setting].participants += 1
        settings[setting].recordings += len(sources)
        findings[setting].append(found)
        for name, table in found.tables.items():
            parts[name].append(table.assign(setting=setting, participant=participant))
        progress("Reading eye states", done, len(groups))
    errors = [error for each in findings.values() for found in each for error in found.errors]
    refuse_poorer_tables(folder, errors)
    for setting, found_in_setting in findings.items():
        if names := [name for found in found_in_setting for name in found.without_eye_states]:
            settings[setting].notes.append(f"{NO_EYE_STATES} {', '.join(names)}.")
        if not are_distances(label_names):
            settings[setting].notes.append("No vergence thresholds: these labels need not be distances.")

    tables = {name: _tidy(name, stack(parts[name])) for name in TABLES}
    tables["summary"] = headline_figures(tables)
    tables["statistics"] = _statistics(tables["features"], label_names, settings)
    tables |= _classify(stack(parts["windows"]), label_names, settings, full, progress, runner)

    # Without this, an interrupted write would leave an old result beside new tables.
    (folder / RESULT_NAME).unlink(missing_ok=True)
    tables = {name: _tidy(name, table) for name, table in tables.items()}
    for name, table in tables.items():
        write_table(folder / f"{name}.csv", table)
    tables["features"] = tables["features"][tables["features"]["feature"].isin(FEATURE_GROUPS["vergence"])]
    analysis = Analysis(
        folder=folder,
        labels=labels,
        full=full,
        runs=digests,
        libraries={name: import_module(name).__version__ for name in LIBRARIES},
        settings=settings,
        errors=errors,
        **{name: _rows(table) for name, table in tables.items() if name in Analysis.model_fields},
    )
    write_text(folder / RESULT_NAME, analysis.model_dump_json(indent=2) + "\n")
    return analysis


def _statistics(features: pd.DataFrame, labels: Labels, settings: dict[str, Setting]) -> pd.DataFrame:
    by_setting = features.groupby("setting", sort=False)
    tests = {str(name): compare_distances(table, labels) for name, table in by_setting}
    for name, table in tests.items():
        if table.empty:
            need = f"{MIN_PARTICIPANTS} participants with eye states at the same two or more distances"
            settings[name].notes.append(f"No statistical tests: they need {need}.")
    return stack(table.assign(setting=name) for name, table in tests.items())


def _classify(
    windows: pd.DataFrame,
    labels: Labels,
    settings: dict[str, Setting],
    full: bool,
    progress: Progress,
    runner: Runner,
) -> dict[str, pd.DataFrame]:
    windows = (
        windows
        if len(windows)
        else pd.DataFrame(columns=["setting", "participant", "window_s", "distance", *FEATURES])
    )
    experiments, notes = plan_experiments(
        {name: windows[windows["setting"] == name] for name in settings}, full
    )
    for setting, note in notes:
        settings[setting].notes.append(note)
    if not experiments:
        return {}
    folds, importance = [], []
    progress("Training classifiers", 0, len(experiments))
    for done, (scores, shap_values) in enumerate(runner.map(run_experiment, experiments), 1):
        folds += scores
        importance += [row | {"distance": labels[row["distance"]]} for row in shap_values]
        progress("Training classifiers", done, len(experiments))
    shap = _tidy("shap", pd.DataFrame(importance)).groupby(["setting", "feature", "distance"], sort=False)
    return {
        "classification_folds": pd.DataFrame(folds),
        "classification": summarise_folds(pd.DataFrame(folds)),
        "shap": shap.mean().reset_index(),
    }


def _tidy(name: str, table: pd.DataFrame) -> pd.DataFrame:
    return table.reindex(columns=TABLES[name].split())


def _rows(table: pd.DataFrame) -> list[Row]:
    return [
        {str(key): None if pd.isna(cell) else cell for key, cell in row.items()}
        for row in table.to_dict("records")
    ]
