"""An analysis as short tables for people, on a page or in the terminal."""

from collections.abc import Callable
from dataclasses import dataclass

from gazerange.analysis.results import Analysis, Row
from gazerange.display import UNDEFINED, TextTable, decimal, percent, with_sd
from gazerange.labels import are_distances

VERGENCE_NAMES = {
    "vergence_angle_deg": "Vergence angle",
    "vergence_distance_m": "Vergence distance",
    "signed_vergence_deg": "Signed angle",
}
ANGLES = [feature for feature in VERGENCE_NAMES if feature.endswith("_deg")]


@dataclass(frozen=True)
class SettingTables:
    """Figures are means across participants, with their SD in brackets."""

    analysis: Analysis
    setting: str

    def rows(self, table: str, **wanted: object) -> list[Row]:
        wanted["setting"] = self.setting
        return [row for row in getattr(self.analysis, table) if wanted.items() <= row.items()]

    @property
    def kind(self) -> str:
        """What the labels are called in titles."""
        return "distance" if are_distances(self.labels) else "label"

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(row["distance"] for row in self.rows("time_at_distance")))

    def distances(self) -> TextTable:
        total_s = sum(row["seconds"] for row in self.rows("time_at_distance"))
        features = VERGENCE_NAMES if self.rows("summary") else {}
        rows = []
        for distance in self.labels:
            times = self.rows("time_at_distance", distance=distance)
            seconds, dwells = (sum(row[key] for row in times) for key in ("seconds", "dwells"))
            if dwells:
                means = [self._figure(feature, distance, "mean") for feature in features]
                rows.append(
                    [distance, decimal(seconds, 1), percent(seconds / total_s), f"{dwells:,}", *means]
                )
        units = [f"{name} ({feature.rpartition('_')[2]})" for feature, name in features.items()]
        return TextTable([self.kind.title(), "Seconds", "Share", "Dwells", *units], rows)

    def tests(self) -> TextTable:
        rows = [
            [
                name,
                row["distances"],
                row["test"],
                row["effect"],
                decimal(row["effect_size"], 2),
                decimal(row["statistic"], 2),
                str(row["participants"]),
                f"{row['p_holm']:.2g}",
            ]
            for feature, name in VERGENCE_NAMES.items()
            for row in self.rows("statistics", feature=feature)
            if row["stage"] != "normality"
        ]
        return TextTable(
            ["Feature", f"{self.kind.title()}s", "Test", "Effect", "Size", "Statistic", "n", "p (Holm)"], rows
        )

    def thresholds(self) -> TextTable:
        measures = ["threshold_deg", "balanced_accuracy", "nearer_margin_deg", "farther_margin_deg"]
        rows = [
            [
                VERGENCE_NAMES[angle],
                row["distances"],
                *(self._figure(angle, row["distances"], m) for m in measures),
            ]
            for angle in ANGLES
            for row in self.rows("summary", feature=angle, measure="threshold_deg")
        ]
        headers = ["Threshold (deg)", "Balanced accuracy", "Nearer margin (deg)", "Farther margin (deg)"]
        return TextTable(["Feature", "Distances", *headers], rows)

    def settling(self) -> TextTable:
        measures = ["saccade_ms", "from_label_change_ms", "from_saccade_start_ms", "from_saccade_end_ms"]
        rows = [
            [VERGENCE_NAMES[angle], *(self._figure(angle, "any change", measure, 0) for measure in measures)]
            for angle in ANGLES
            if self.rows("summary", feature=angle, measure="saccade_ms")
        ]
        starts = ["label change", "saccade start", "saccade end"]
        return TextTable(["Feature", "Saccade (ms)", *(f"From {start} (ms)" for start in starts)], rows)

    def classifiers(self) -> TextTable:
        trials = self.rows("classification", features="all", trained_on=self.setting)
        rows = [[row["classifier"], f"{row['window_s']:g}", *_scores(row)] for row in trials]
        return TextTable(["Classifier", "Window (s)", "Accuracy", "Macro F1"], rows)

    def ablations(self, shown_as: Callable[[str], str]) -> TextTable:
        rows = [
            [row["features"], shown_as(row["trained_on"]), *_scores(row)]
            for row in self.rows("classification")
            if (row["features"], row["trained_on"]) != ("all", self.setting)
        ]
        return TextTable(["Features", "Trained on", "Accuracy", "Macro F1"], rows)

    def _figure(self, feature: str, distances: str, measure: str, places: int = 2) -> str:
        found = self.rows("summary", feature=feature, distances=distances, measure=measure)
        return with_sd(found[0]["mean"], found[0]["sd"], places) if found else UNDEFINED


def _scores(row: Row) -> list[str]:
    return [with_sd(row[score], row[f"{score}_sd"], 3) for score in ("accuracy", "macro_f1")]
