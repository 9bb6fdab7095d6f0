"""Whether each feature differs between distances, with participants as the repeated unit."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats.anova import AnovaRM
from statsmodels.stats.multitest import multipletests

from gazerange.analysis.results import MIN_PARTICIPANTS, Row
from gazerange.labels import Labels

NORMALITY_LEVEL = 0.05


def compare_distances(features: pd.DataFrame, labels: Labels) -> pd.DataFrame:
    """Every test of one setting's `features` table; empty with too few participants."""
    rows: list[Row] = []
    for feature, table in features.groupby("feature", sort=False):
        every_mean = table.pivot(index="participant", columns="distance", values="z_mean")
        means = _complete_cases(every_mean[[label for label in labels if label in every_mean]])
        if means is not None:
            rows += [{"feature": str(feature), "participants": len(means), **row} for row in _tests(means)]
    tests = pd.DataFrame(rows)
    if rows:
        # Holm's families: a feature's pairs, and the overall tests of all features.
        family = tests["feature"].where(tests["stage"] == "pair", "")[tests["stage"] != "normality"]
        tests["p_holm"] = tests["p"].groupby(family).transform(lambda p: multipletests(p, method="holm")[1])
    return tests


def _complete_cases(means: pd.DataFrame) -> pd.DataFrame | None:
    """Participants with every label, or failing that with as many as enough of them share."""
    for count in range(len(means.columns), 1, -1):
        complete = max((means[list(some)].dropna() for some in combinations(means.columns, count)), key=len)
        if len(complete) >= MIN_PARTICIPANTS:
            pairs = combinations(complete.columns, 2)
            return complete if all((complete[a] - complete[b]).std() > 1e-9 for a, b in pairs) else None
    return None


def _tests(means: pd.DataFrame) -> list[Row]:
    normality = {distance: stats.shapiro(means[distance]) for distance in means.columns}
    normal = all(result.pvalue > NORMALITY_LEVEL for result in normality.values())
    rows: list[Row] = [
        {"stage": "normality", "distances": distance, "test": "Shapiro-Wilk", "statistic": w, "p": p}
        for distance, (w, p) in normality.items()
    ]
    if len(means.columns) > 2:
        overall = _anova(means) if normal else _friedman(means)
        rows.append({"stage": "overall", "distances": "-".join(means.columns), **overall})
    for a, b in combinations(means.columns, 2):
        pair = _paired_t(means[a], means[b]) if normal else _wilcoxon(means[a], means[b])
        rows.append({"stage": "pair", "distances": f"{a}-{b}", **pair})
    return rows


def _anova(means: pd.DataFrame) -> Row:
    long = pd.concat(means[label].reset_index(name="z").assign(distance=label) for label in means.columns)
    f, df, error_df, p = AnovaRM(long, "z", "participant", ["distance"]).fit().anova_table.iloc[0]
    effect = f * df / (f * df + error_df)
    return _result("repeated-measures ANOVA", f, p, "partial eta squared", effect) | {
        "df": df,
        "error_df": error_df,
    }


def _friedman(means: pd.DataFrame) -> Row:
    chi_squared, p = stats.friedmanchisquare(*means.to_numpy().T)
    df = len(means.columns) - 1
    return _result("Friedman", chi_squared, p, "Kendall's W", chi_squared / (len(means) * df)) | {"df": df}


def _paired_t(a: pd.Series, b: pd.Series) -> Row:
    t, p = stats.ttest_rel(a, b)
    return _result("paired t", t, p, "Cohen's dz", t / np.sqrt(len(a))) | {"df": len(a) - 1}


def _wilcoxon(a: pd.Series, b: pd.Series) -> Row:
    w, p = stats.wilcoxon(a, b)
    differences = (a - b)[a != b]
    ranks = differences.abs().rank()
    return _result("Wilcoxon", w, p, "rank-biserial r", (ranks * np.sign(differences)).sum() / ranks.sum())


def _result(test: str, statistic: float, p: float, effect: str, effect_size: float) -> Row:
    return {"test": test, "statistic": statistic, "p": p, "effect": effect, "effect_size": effect_size}
