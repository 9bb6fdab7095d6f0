"""A run's frames as trials."""

import numpy as np

from gazerange.comparison.run_recordings import Labelled, Scorable
from gazerange.comparison.trials import Trials, outcomes, reacquisition_s
from gazerange.runs.label_sets import labels_of
from gazerange.times import NS_PER_S
from gazerange.validation.coding import MISSING, automatic_codes

LOST_REASONS = ("no_video", "no_gaze", "not_worn", "blink", "gaze_outside_frame")


def run_trials(one: Labelled, scorable: Scorable) -> Trials:
    assert scorable.manual is not None
    in_task = (one.frames["reason"] != "outside_task").to_numpy()
    frames, manual = one.frames[in_task], scorable.manual[in_task]
    time_s = ((frames["timestamp"] - frames["timestamp"].min()) / NS_PER_S).to_numpy()
    labels = labels_of(one.run)
    none = len(labels)
    auto, is_lost = automatic_codes(frames["auto"], labels), frames["reason"].isin(LOST_REASONS).to_numpy()
    trial = manual != MISSING
    unmeasured = np.full(trial.sum(), np.nan)
    # A nominal frame time, since the real step to the next frame can span a gap in the video.
    frame_s = float(np.median(np.diff(time_s))) if len(time_s) > 1 else 0.0
    return Trials(
        session=scorable.claim.session,
        recording=one.key,
        time_s=time_s[trial],
        outcome=outcomes(auto == manual, auto != none, is_lost)[trial],
        no_target=(manual == none)[trial],
        score=frames["score"].to_numpy()[trial],
        error_px=unmeasured,
        error_deg=unmeasured,
        exposure_s=frame_s * ((manual == none) & ~is_lost).sum(),
        logged_activations=None,
        reacquisition_s=reacquisition_s(time_s, is_lost),
    )
