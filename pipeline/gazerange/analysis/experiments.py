"""Which classifiers are trained on which windows: Table 4, the ablations and the cross-task tests."""

from itertools import permutations

import pandas as pd

from gazerange.analysis.classifiers import CLASSIFIERS, FOREST, UNSEEDED, Experiment
from gazerange.analysis.results import MIN_PARTICIPANTS, Row
from gazerange.analysis.samples import FEATURE_GROUPS, FEATURES

MAIN_WINDOW_S = 1.0
ALL_WINDOWS_S = (0.5, MAIN_WINDOW_S, 10.0)
REPEATS = 5
ABLATIONS = {f"{name} only": features for name, features in FEATURE_GROUPS.items()} | {
    "left eye only": [feature for feature in FEATURES if feature.startswith("left")],
    "right eye only": [feature for feature in FEATURES if feature.startswith("right")],
    "no optical axis y": [feature for feature in FEATURES if not feature.endswith("axis_y")],
}


def window_lengths_s(full: bool) -> tuple[float, ...]:
    return ALL_WINDOWS_S if full else (MAIN_WINDOW_S,)


def plan_experiments(
    windows: dict[str, pd.DataFrame], full: bool
) -> tuple[list[Experiment], list[tuple[str, str]]]:
    """Those that each setting's windows allow, and a note for a setting where some cannot be run."""
    experiments: list[Experiment] = []
    notes = []
    main = {}
    for setting, table in windows.items():
        for length_s in window_lengths_s(full):
            usable = _usable(table[table["window_s"] == length_s])
            planned = _table_4(setting, length_s, usable, full)
            if len(planned[0].folds()) < MIN_PARTICIPANTS:
                need = f"{MIN_PARTICIPANTS} participants with enough such windows at two or more distances"
                notes.append((setting, f"No classification of {length_s:g} s windows: it needs {need}."))
                continue
            experiments += planned
            if length_s == MAIN_WINDOW_S:
                main[setting] = usable
    if full:
        extras = [_forest(name, name, part, main) for name in main for part in ABLATIONS]
        extras += [_forest(source, target, "all", main) for source, target in permutations(main, 2)]
        experiments += [
            experiment
            for experiment in extras
            if experiment.features and len(experiment.folds()) >= MIN_PARTICIPANTS
        ]
    return experiments, notes


def _usable(windows: pd.DataFrame) -> pd.DataFrame:
    """Without features that someone's tracker lacks, or participants seen at one distance alone.

    Standardising such a participant's samples removes all trace of that distance.
    """
    windows = windows[windows.groupby("participant")["distance"].transform("nunique") > 1]
    lacking = (windows.groupby("participant")[FEATURES].count() == 0).any()
    return windows.drop(columns=lacking.index[lacking]).dropna()


def _table_4(setting: str, length_s: float, windows: pd.DataFrame, full: bool) -> list[Experiment]:
    tags: Row = {"setting": setting, "trained_on": setting, "features": "all", "window_s": length_s}
    features = [feature for feature in FEATURES if feature in windows]
    return [
        Experiment(
            tags, name, seed, features, windows, windows, (name, seed, length_s) == (FOREST, 0, MAIN_WINDOW_S)
        )
        for name in CLASSIFIERS
        if full or name != "MLP"
        for seed in range(REPEATS if full and name not in UNSEEDED else 1)
    ]


def _forest(source: str, target: str, part: str, windows: dict[str, pd.DataFrame]) -> Experiment:
    tags: Row = {"setting": target, "trained_on": source, "features": part, "window_s": MAIN_WINDOW_S}
    train, test = windows[source], windows[target]
    features = [feature for feature in ABLATIONS.get(part, FEATURES) if feature in train and feature in test]
    return Experiment(tags, FOREST, 0, features, train, test)


def summarise_folds(folds: pd.DataFrame) -> pd.DataFrame:
    """Repeats are averaged within each participant; then mean and SD are taken across participants."""
    keys = ["setting", "trained_on", "features", "window_s", "classifier"]
    each = folds.groupby([*keys, "participant"], sort=False).agg(
        accuracy=("accuracy", "mean"),
        macro_f1=("macro_f1", "mean"),
        windows=("windows", "first"),
        repeats=("seed", "size"),
    )
    summary = each.groupby(keys, sort=False).agg(
        participants=("accuracy", "size"),
        windows=("windows", "sum"),
        repeats=("repeats", "first"),
        accuracy=("accuracy", "mean"),
        accuracy_sd=("accuracy", "std"),
        macro_f1=("macro_f1", "mean"),
        macro_f1_sd=("macro_f1", "std"),
    )
    return summary.reset_index()
