"""Eye-state samples with their features and distance labels."""

import numpy as np
import pandas as pd

from gazerange.labels import Labels
from gazerange.recordings.recording import Recording
from gazerange.recordings.streams import EYES
from gazerange.times import NO_MATCH, NS_PER_MS, nearest_sample
from gazerange.vergence.angles import eyes_open, signed_vergence_deg, vergence_angle_deg, vergence_distance_m

MAX_GAP_NS = 50 * NS_PER_MS
UNLABELLED = -1
NOT_OBSERVED = ["outside_task", "no_video", "not_worn"]

ANGLES = ["vergence_angle_deg", "signed_vergence_deg"]
FEATURE_GROUPS = {
    "vergence": [ANGLES[0], "vergence_distance_m", ANGLES[1]],
    "optical axis": [f"{eye}_axis_{axis}" for eye in EYES for axis in "xyz"],
    "eyeball centre": [f"{eye}_centre_{axis}_mm" for eye in EYES for axis in "xyz"],
    "pupil": [f"{eye}_pupil_mm" for eye in EYES],
}
FEATURES = [feature for group in FEATURE_GROUPS.values() for feature in group]


def labelled_samples(recording: Recording, frames: pd.DataFrame, labels: Labels) -> pd.DataFrame | None:
    """The samples within the task, or None without any.

    `distance` indexes `labels` or is UNLABELLED, features are NaN in blinks, and `stretch` changes
    at every gap.
    """
    eyes = recording.read_eye_states()
    if eyes is None or frames.empty:
        return None
    eyes = eyes.reindex(columns=["timestamp_ns", *FEATURES])
    times_ns = eyes["timestamp_ns"].to_numpy()
    angle_deg = vergence_angle_deg(eyes)
    eyes = eyes.assign(
        vergence_angle_deg=angle_deg,
        vergence_distance_m=vergence_distance_m(eyes, angle_deg),
        signed_vergence_deg=signed_vergence_deg(eyes),
    )
    frame = nearest_sample(times_ns, frames["timestamp"], MAX_GAP_NS)
    observed = (frame != NO_MATCH) & ~frames["reason"].isin(NOT_OBSERVED).to_numpy()[frame]
    is_open = eyes_open(recording, times_ns)
    kept = observed & (eyes["signed_vergence_deg"].notna().to_numpy() | ~is_open)
    if not (kept & is_open).any():
        return None
    eyes.loc[~is_open, FEATURES] = np.nan
    eyes["distance"] = np.where(
        is_open, pd.Index(labels).get_indexer(pd.Index(frames["label"]))[frame], UNLABELLED
    )
    eyes["stretch"] = np.cumsum(~observed)
    eyes = eyes[kept].reset_index(drop=True)
    eyes["stretch"] += (eyes["timestamp_ns"].diff() > MAX_GAP_NS).cumsum()
    return eyes


def z_scores(samples: pd.DataFrame) -> pd.DataFrame:
    """The samples with each feature standardised within its `session`; a constant one becomes 0."""
    sessions = samples.groupby("session")[FEATURES]
    spread = sessions.transform("std", ddof=0)
    scores = (samples[FEATURES] - sessions.transform("mean")) / spread.where(spread > 1e-9, np.inf)
    return samples.assign(**{feature: scores[feature] for feature in FEATURES})


def describe_features(samples: pd.DataFrame, scores: pd.DataFrame, labels: Labels) -> pd.DataFrame:
    """A row for each distance and feature."""
    tables = []
    for number, distance in enumerate(labels):
        rows = samples["distance"] == number
        raw, z = samples.loc[rows, FEATURES], scores.loc[rows, FEATURES]
        figures = {"samples": raw.count(), "mean": raw.mean(), "sd": raw.std(), "median": raw.median()}
        figures |= {"z_mean": z.mean(), "z_q1": z.quantile(0.25), "z_q3": z.quantile(0.75)}
        tables.append(pd.DataFrame(figures).reset_index(names="feature").assign(distance=distance))
    return pd.concat(tables).query("samples > 0")
