"""Reading a table of gaze trials from any back end. Only the columns named here are ever read."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from gazerange.comparison.geometry import angular_error_deg
from gazerange.comparison.plan import SPLITS, CandidatePlan, Geometry, Plan
from gazerange.comparison.sessions import SessionInfo
from gazerange.comparison.trials import Trials, reacquisition_s
from gazerange.errors import InputError, suggestion
from gazerange.recordings.names import comparable
from gazerange.tables import Column, read_table
from gazerange.validation.outcomes import Outcome, outcomes
from gazerange.validation.rating_tables import refuse_summary_row

TEXTS = (
    "session",
    "participant",
    "device",
    "split",
    "role",
    "point",
    "outcome",
    "target",
    "selected",
    "host",
)
POINTS = ("target_x", "target_y", "gaze_x", "gaze_y")
AMOUNTS = ("exposure_s", "false_activations", "latency_ms", "cpu_percent", "memory_mb")
NUMBERS = (*POINTS, *AMOUNTS, "time_s", "score")
COLUMNS = {
    **{name: Column([name, f"{name}_id"], "text", required=False) for name in TEXTS},
    **{name: Column([name, f"{name}_px"], "number", required=False) for name in NUMBERS},
}
OUTCOME_OF = {
    **{outcome.name.lower(): outcome for outcome in Outcome if outcome != Outcome.POINT_ONLY},
    "correct_target": Outcome.CORRECT,
    "wrong_target": Outcome.WRONG,
    "fallback_no_route": Outcome.ABSTAINED,
    "invalid_tracking": Outcome.INVALID,
}
NO_TRIAL = -1  # the outcome of a row that only logs exposure
NOTHING = ("", "none")


def read_trial_table(candidate: CandidatePlan, study: Path) -> pd.DataFrame:
    """All of a candidate's rows, with every column present and `outcome` as an Outcome."""
    paths = [(study.parent / path).resolve() for path in candidate.trials]
    table = pd.concat([_read(path, candidate.host) for path in dict.fromkeys(paths)], ignore_index=True)
    for _, rows in table.groupby(table["session"].map(comparable)):
        _check_points(candidate.name, rows)
    return table


def table_sessions(table: pd.DataFrame, plan: Plan) -> Iterator[SessionInfo]:
    described = {comparable(session.id): session for session in plan.sessions if session.participant}
    rows = table[["session", "participant", "device", "split"]].drop_duplicates()
    for session, participant, device, split in rows.itertuples(index=False):
        if not participant and comparable(session) not in described:
            raise InputError(
                f"session '{session}' has no participant. Give one in the table or in [[sessions]]."
            )
        yield SessionInfo(
            session, participant or described[comparable(session)].participant, device, split or None
        )


def table_trials(table: pd.DataFrame, plan: Plan, study: Path) -> list[Trials]:
    own: dict[str, Geometry] = {comparable(s.id): s for s in plan.sessions if s.display or s.camera}
    sessions = validation_rows(table).groupby(table["session"].map(comparable), sort=False)
    return [_trials(rows, own.get(str(session), plan), study) for session, rows in sessions]


def validation_rows(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["role"] != "calibration"]


def _read(path: Path, host: str) -> pd.DataFrame:
    given = read_table(path, COLUMNS)
    has_points, has_choices = all(name in given for name in POINTS), {"target", "selected"} <= set(given)
    if not (has_points or has_choices or "outcome" in given):
        raise InputError(f"{path}: needs `outcome`, or `target` and `selected`, or {', '.join(POINTS)}.")
    absent = {name: "" if name in TEXTS else np.nan for name in COLUMNS if name not in given}
    table = given.assign(**absent)
    for name in ("split", "role", "outcome", "target", "selected", "point"):
        table[name] = table[name].str.lower()
    # A column of numbers with gaps comes back from pandas as 1.0, 2.0.
    for name in ("target", "selected", "point"):
        table[name] = table[name].str.replace(r"^(\d+)\.0$", r"\1", regex=True)
    table["outcome"] = table["outcome"].str.replace(r"[ -]", "_", regex=True)
    table["session"] = table["session"].mask(table["session"] == "", table["participant"])
    table["host"] = table["host"].mask(table["host"] == "", host)
    _check_cells(path, table)

    is_lost = (table[["gaze_x", "gaze_y"]].isna().any(axis=1) & has_points).to_numpy()
    derived = np.where(is_lost, Outcome.INVALID, Outcome.POINT_ONLY)
    target, selected = (table[name].mask(table[name].isin(NOTHING), "") for name in ("target", "selected"))
    if has_choices:
        derived = outcomes(target.to_numpy(), selected.to_numpy(), nothing="", is_lost=is_lost)
    else:
        derived[table[list(POINTS)].isna().all(axis=1)] = NO_TRIAL
        says_nothing = (derived == NO_TRIAL) & (table["outcome"] == "") & table["exposure_s"].isna()
        if len(validation_rows(table[says_nothing])):
            raise InputError(f"{path}: a trial has no outcome and no point.")
    stated = table["outcome"].map(OUTCOME_OF)
    return table.assign(
        outcome=np.where(stated.isna(), derived, stated).astype(np.int64),
        no_target=(target == "") & has_choices,
    )


def _check_cells(path: Path, table: pd.DataFrame) -> None:
    refuse_summary_row(path, table[["participant", "session"]])
    if validation_rows(table).empty:
        raise InputError(f"{path}: no trials.")
    if (table["session"] == "").any():
        raise InputError(f"{path}: every row needs a `session` or a `participant`.")
    words: Mapping[str, tuple[str, ...]] = {
        "split": SPLITS,
        "role": ("calibration", "validation"),
        "outcome": tuple(OUTCOME_OF),
    }
    for name, known in words.items():
        if unknown := sorted(set(table[name].unique()) - {"", *known}):
            raise InputError(
                f"{path}: '{unknown[0]}' in column '{name}' is not known. {suggestion(unknown[0], known)}"
            )
    for name in NUMBERS:
        if np.isinf(table[name]).any() or (name in AMOUNTS and (table[name] < 0).any()):
            raise InputError(f"{path}: column '{name}' has an infinite or negative value.")
    if (table["exposure_s"].notna().any()) != table["false_activations"].notna().any():
        raise InputError(f"{path}: `false_activations` and `exposure_s` go together. Give both or neither.")
    costs = table[["latency_ms", "cpu_percent", "memory_mb"]].notna().any(axis=1)
    if (costs & (table["host"] == "")).any():
        raise InputError(
            f"{path}: costs are reported per machine. Give `host`, as a column or for the candidate."
        )


def _check_points(candidate: str, rows: pd.DataFrame) -> None:
    """A point is the same one if it has the same name or the same place."""
    calibrates = rows["role"] == "calibration"
    named = rows["point"][rows["point"] != ""]
    places = rows[["target_x", "target_y"]].dropna()
    placed = pd.Series(list(places.itertuples(index=False, name=None)), index=places.index, dtype=object)
    for points in (named, placed):
        if both := set(points[calibrates]) & set(points[~calibrates]):
            raise InputError(
                f"'{candidate}', session '{rows['session'].iloc[0]}': the point {min(both)} is used for both "
                "calibration and validation."
            )


def _trials(rows: pd.DataFrame, geometry: Geometry, study: Path) -> Trials:
    logged = rows[["exposure_s", "false_activations"]].sum()
    session = rows["session"].iloc[0]
    rows = rows[rows["outcome"] != NO_TRIAL].sort_values("time_s", kind="stable")
    time_s = (rows["time_s"] - rows["time_s"].min()).to_numpy()
    is_lost, timed = (rows["outcome"] == Outcome.INVALID).to_numpy(), ~np.isnan(time_s)
    target = rows[["target_x", "target_y"]].to_numpy()
    gaze = np.where(is_lost[:, None], np.nan, rows[["gaze_x", "gaze_y"]].to_numpy())
    return Trials(
        session=session,
        recording="",
        time_s=time_s,
        outcome=rows["outcome"].to_numpy(),
        no_target=rows["no_target"].to_numpy(),
        score=rows["score"].to_numpy(),
        error_px=np.linalg.norm(gaze - target, axis=1),
        error_deg=angular_error_deg(geometry, target, gaze, study),
        exposure_s=logged["exposure_s"],
        logged_activations=int(logged["false_activations"]),
        reacquisition_s=reacquisition_s(time_s[timed], is_lost[timed]),
    )
