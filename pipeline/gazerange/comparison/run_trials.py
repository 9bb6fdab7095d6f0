"""A run's frames as trials."""

import numpy as np

from gazerange.comparison.run_recordings import GroundTruth, RunRecording
from gazerange.comparison.trials import Trials, reacquisition_s
from gazerange.times import NS_PER_S
from gazerange.validation.coding import MISSING
from gazerange.validation.outcomes import outcomes


def run_trials(one: RunRecording, truth: GroundTruth) -> Trials:
    assert truth.manual is not None
    own, in_task = one.labels, ~one.labels.outside_task
    frames, manual = own.frames[in_task], truth.manual[in_task]
    auto, is_lost, none = own.auto[in_task], own.is_lost[in_task], len(own.labels)
    time_s = ((frames["timestamp"] - frames["timestamp"].min()) / NS_PER_S).to_numpy()
    trial = manual != MISSING
    unmeasured = np.full(trial.sum(), np.nan)
    # A nominal frame time, since the real step to the next frame can span a gap in the video.
    frame_s = float(np.median(np.diff(time_s))) if len(time_s) > 1 else 0.0
    return Trials(
        session=truth.session.session,
        recording=one.key,
        time_s=time_s[trial],
        outcome=outcomes(manual, auto, none, is_lost)[trial],
        no_target=(manual == none)[trial],
        score=frames["score"].to_numpy()[trial],
        error_px=unmeasured,
        error_deg=unmeasured,
        exposure_s=frame_s * ((manual == none) & ~is_lost).sum(),
        logged_activations=None,
        reacquisition_s=reacquisition_s(time_s, is_lost),
    )
