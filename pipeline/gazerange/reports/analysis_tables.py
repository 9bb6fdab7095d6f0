"""An analysis as short tables for people, on a page or in the terminal."""

from collections.abc import Callable
from dataclasses import dataclass

from gazerange.analysis.results import Analysis, Row
from gazerange.display import UNDEFINED, TextTable, decimal, percent, ratio, with_sd
from gazerange.labels import are_distances

# The paper's vergence distance is no measured distance, and stands only in features.csv and its tests.
VERGENCE_NAMES = {"vergence_angle_deg": "Vergence angle", "signed_vergence_deg": "Signed angle"}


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

    def times(self) -> TextTable:
        rows = []
        for label in self.labels:
            own = self.rows("time_at_distance", distance=label)
            seconds, of_seconds, dwells = (
                sum(row[key] for row in own) for key in ("seconds", "of_seconds", "dwells")
            )
            rows.append([label, decimal(seconds, 1), percent(ratio(seconds, of_seconds)), f"{dwells:,}"])
        return TextTable([self.kind.title(), "Seconds", "Share", "Dwells"], rows)

    def vergence(self) -> TextTable:
        rows = [
            [label, *(self._figure(angle, label, "mean") for angle in VERGENCE_NAMES)]
            for label in self.labels
            if self.rows("summary", distances=label)
        ]
        return TextTable([self.kind.title(), *(f"{name} (deg)" for name in VERGENCE_NAMES.values())], rows)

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
            for angle in VERGENCE_NAMES
            for row in self.rows("summary", feature=angle, measure="threshold_deg")
        ]
        headers = ["Threshold (deg)", "Balanced accuracy", "Nearer margin (deg)", "Farther margin (deg)"]
        return TextTable(["Feature", "Distances", *headers], rows)

    def settling(self) -> TextTable:
        measures = ["saccade_ms", "from_label_change_ms", "from_saccade_start_ms", "from_saccade_end_ms"]
        rows = [
            [VERGENCE_NAMES[angle], *(self._figure(angle, "any change", measure, 0) for measure in measures)]
            for angle in VERGENCE_NAMES
            if self.rows("summary", feature=angle, measure="saccade_ms")
        ]
        starts = ["label change", "saccade start", "saccade end"]
        return TextTable(["Feature", "Saccade (ms)", *(f"From {start} (ms)" for start in starts)], rows)

    def classifiers(self) -> TextTable:
        experiments = self.rows("classification", features="all", trained_on=self.setting)
        rows = [[row["classifier"], f"{row['window_s']:g}", *_scores(row)] for row in experiments]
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
