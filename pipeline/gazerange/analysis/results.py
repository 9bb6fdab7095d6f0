"""What `analyse` returns and writes. Reading it needs none of the analysis libraries."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel

from gazerange.summaries.settings import LabelColumn

FOLDER_NAME = "analysis"
RESULT_NAME = "analysis.json"
MIN_PARTICIPANTS = 3
NO_EYE_STATES = "No eye states, and so no vergence, in:"

Row = dict[str, Any]

_WHO = "setting participant"
_EXPERIMENT = "setting trained_on features window_s classifier"
# Each table's columns. All are written every time, so that none is left over from an earlier analysis.
TABLES = {
    "time_at_distance": f"{_WHO} distance seconds share dwells mean_dwell_s median_dwell_s of_seconds",
    "dwells": f"{_WHO} run recording distance start_timestamp end_timestamp duration_s",
    "transitions": f"{_WHO} from to count per_minute",
    "features": f"{_WHO} feature distance samples mean sd median z_mean z_q1 z_q3",
    "thresholds": f"{_WHO} feature nearer farther threshold_deg balanced_accuracy "
    "nearer_margin_deg farther_margin_deg",
    "settling": f"{_WHO} run recording timestamp from to feature change_deg saccade_ms "
    "from_label_change_ms from_saccade_start_ms from_saccade_end_ms",
    "summary": "setting feature distances measure participants mean sd",
    "statistics": "setting feature stage distances test participants statistic df error_df p p_holm "
    "effect effect_size",
    "classification": f"{_EXPERIMENT} participants windows repeats accuracy accuracy_sd macro_f1 macro_f1_sd",
    "classification_folds": f"{_EXPERIMENT} seed participant windows accuracy macro_f1",
    "shap": "setting feature distance mean_abs_shap",
}


class Setting(BaseModel):
    """Recordings that are analysed together: one task, or all the fixed-distance ones."""

    participants: int
    recordings: int
    notes: list[str] = []  # what could not be worked out, and why


class Analysis(BaseModel):
    """The lists hold the rows of the tables of the same names; of `features`, only those on vergence."""

    folder: Path
    labels: LabelColumn
    full: bool
    runs: dict[str, str]  # each run's folder, with a digest of its labels when analysed
    libraries: dict[str, str]
    settings: dict[str, Setting]
    errors: list[str]  # recordings whose eye states could not be read
    time_at_distance: list[Row]
    features: list[Row]
    summary: list[Row]
    statistics: list[Row]
    classification: list[Row]
    shap: list[Row]
