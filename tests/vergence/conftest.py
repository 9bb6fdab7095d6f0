import numpy as np
import pandas as pd
import pytest

from gazerange.recordings.discovery import open_recording
from gazerange.times import containing_interval, nearest_sample
from gazerange.vergence.angles import frame_vergence_deg


@pytest.fixture(params=["cloud", "native"])
def window(samples, request):
    """Real eyes, and the truth as labels. The phone is at 0.35 m by its size; 20 m for trees is a guess."""
    recording = open_recording(samples / "window" / request.param)
    fixations = open_recording(samples / "window/cloud").fixations
    truth = pd.read_csv(samples / "window/truth.csv")
    times = recording.frame_times_ns
    labels = np.append(truth["label"], "skip")[nearest_sample(times, truth["timestamp"], 10**6)]
    fixation = pd.Series(
        containing_interval(times, fixations["start_ns"], fixations["end_ns"]), dtype="Int64"
    )
    table = pd.DataFrame({"vergence_deg": frame_vergence_deg(recording), "auto": labels})
    return table.assign(
        fixation_id=fixation.where(fixation >= 0),
        confident=labels != "skip",
        distance_m=table["auto"].map({"near": 0.35, "far": 20}),
    )
