"""Training and scoring one classifier, leaving one participant out at a time."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import accuracy_score, f1_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.parallel import Parallel, delayed
from xgboost import XGBClassifier

from gazerange.analysis.results import Row

FOREST = "Random forest"
TREES = 100
MAX_WINDOWS_PER_TREE = 4000  # keeps the forest's cost level as a study grows
MIN_TRAINING_WINDOWS = 20
EXPLAINED_PER_PARTICIPANT = 25
SPLITTING = {"criterion": "entropy", "min_samples_split": 20}

# Each takes a seed and the number of training windows.
CLASSIFIERS: dict[str, Callable[[int, int], Any]] = {
    "MLP": lambda seed, _: MLPClassifier(random_state=seed),
    "Decision tree": lambda seed, _: DecisionTreeClassifier(**SPLITTING, random_state=seed),
    FOREST: lambda seed, windows: RandomForestClassifier(
        TREES, **SPLITTING, max_samples=min(windows, MAX_WINDOWS_PER_TREE), random_state=seed
    ),
    "kNN": lambda *_: KNeighborsClassifier(9),
    "LDA": lambda *_: LinearDiscriminantAnalysis(),
    "XGBoost": lambda seed, _: XGBClassifier(n_estimators=TREES, subsample=0.8, n_jobs=1, random_state=seed),
    "Majority": lambda *_: DummyClassifier(strategy="most_frequent"),
}
UNSEEDED = {"kNN", "LDA", "Majority"}  # every repeat would give the same result


@dataclass(frozen=True, eq=False)
class Experiment:
    """`train` and `test` are windows with `participant` and `distance`; usually the same ones."""

    tags: Row  # copied to each row of the results
    classifier: str
    seed: int
    features: list[str]
    train: pd.DataFrame
    test: pd.DataFrame
    explain: bool = False

    def folds(self) -> list[str]:
        """The participants whose absence leaves enough to learn from."""
        counts = pd.crosstab(self.train["participant"], self.train["distance"])
        others = {
            name: counts.drop(name, errors="ignore").sum() for name in self.test["participant"].unique()
        }
        return [
            name for name, left in others.items() if left.sum() >= MIN_TRAINING_WINDOWS and sum(left > 0) > 1
        ]


def run_experiment(experiment: Experiment) -> tuple[list[Row], list[Row]]:
    """Each left-out participant's scores and, if asked for, mean absolute SHAP values by label's number."""
    with warnings.catch_warnings():
        # The paper uses the MLP's defaults, which stop at 200 passes.
        warnings.simplefilter("ignore", ConvergenceWarning)
        folds = Parallel(n_jobs=-1, prefer="threads")(
            delayed(_fold)(experiment, name) for name in experiment.folds()
        )
    return [scores for scores, _ in folds], [row for _, importance in folds for row in importance]


def _fold(experiment: Experiment, participant: str) -> tuple[Row, list[Row]]:
    train = experiment.train[experiment.train["participant"] != participant]
    test = experiment.test[experiment.test["participant"] == participant]
    distances, targets = np.unique(train["distance"], return_inverse=True)  # XGBoost counts classes from 0
    model = CLASSIFIERS[experiment.classifier](experiment.seed, len(train))
    model.fit(train[experiment.features].to_numpy(), targets)
    inputs, truth = test[experiment.features].to_numpy(), test["distance"].to_numpy()
    said = distances[model.predict(inputs)]
    tags = experiment.tags | {
        "classifier": experiment.classifier,
        "seed": experiment.seed,
        "participant": participant,
    }
    scores = tags | {
        "windows": len(test),
        "accuracy": accuracy_score(truth, said),
        "macro_f1": f1_score(truth, said, labels=np.unique(truth), average="macro"),
    }
    if not experiment.explain:
        return scores, []
    return scores, [
        tags
        | {
            "feature": experiment.features[feature],
            "distance": distances[target],
            "mean_abs_shap": value,
        }
        for (feature, target), value in np.ndenumerate(_importance(model, inputs))
    ]


def _importance(forest: RandomForestClassifier, inputs: np.ndarray) -> np.ndarray:
    """Features by classes, over a sample of windows that the forest has not seen."""
    from shap import TreeExplainer  # takes seconds to import

    sample = np.random.default_rng(0).permutation(inputs)[:EXPLAINED_PER_PARTICIPANT]
    return abs(TreeExplainer(forest).shap_values(sample)).mean(axis=0)
