"""The GazeDepth paper's data-quality figures."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel, computed_field

from gazerange.display import formatted, ratio
from gazerange.recordings.recording import Recording
from gazerange.times import NS_PER_MS, NS_PER_S

GAP_FACTOR = 1.1  # of the nominal interval
USUAL_RATES_HZ = np.array([25, 30, 50, 60, 90, 100, 120, 125, 200, 240, 250, 500, 1000])
FORMATS_AT_200_HZ = ("neon-cloud", "neon-native", "neon-player", "invisible-cloud")
# By heading: each figure that people are shown, and its form.
FIGURES = {
    "Gaps": ("gap_share", "{:.2%}"),
    "Mean gap": ("mean_gap_ms", "{:,.1f} ms"),
    "Longest": ("longest_gap_ms", "{:,.0f} ms"),
    "Data loss": ("data_loss", "{:.2%}"),
    "Outside": ("outside_share", "{:.2%}"),
    "By": ("mean_overflow_px", "{:.0f} px"),
}


class GazeQuality(BaseModel):
    """Held as sums, so that a participant's recordings can be pooled."""

    intervals: int = 0
    gaps: int = 0  # intervals over 1.1 times the nominal one
    gap_total_ms: float = 0
    longest_gap_ms: float = 0
    expected_samples: int = 0
    located_samples: int = 0  # those with a position
    bounded_samples: int = 0  # located, in a picture of known size
    outside_samples: int = 0
    overflow_total_px: float = 0
    largest_overflow_px: float = 0

    @computed_field
    def gap_share(self) -> float | None:
        return ratio(self.gaps, self.intervals)

    @computed_field
    def mean_gap_ms(self) -> float | None:
        return ratio(self.gap_total_ms, self.gaps)

    @computed_field
    def data_loss(self) -> float | None:
        return ratio(self.expected_samples - self.located_samples, self.expected_samples)

    @computed_field
    def outside_share(self) -> float | None:
        return ratio(self.outside_samples, self.bounded_samples)

    @computed_field
    def mean_overflow_px(self) -> float | None:
        return ratio(self.overflow_total_px, self.outside_samples)

    def cells(self) -> list[str]:
        return [formatted(getattr(self, name), form) for name, form in FIGURES.values()]


def nominal_rate_hz(recording: Recording) -> float | None:
    if len(recording.gaze) < 2:
        return None
    rate_hz = NS_PER_S / float(np.median(np.diff(recording.gaze["timestamp_ns"].to_numpy())))
    # Pupil Invisible averages 200 Hz by mixing intervals of 4 and 8 ms.
    if recording.format in FORMATS_AT_200_HZ and 150 < rate_hz < 300:
        return 200.0
    nearest_hz = float(USUAL_RATES_HZ[np.argmin(abs(USUAL_RATES_HZ - rate_hz))])
    return nearest_hz if abs(nearest_hz / rate_hz - 1) < 0.03 else round(rate_hz, 2)


def gaze_quality(recording: Recording, rate_hz: float | None) -> GazeQuality:
    gaze = recording.gaze
    intervals_ns = np.diff(gaze["timestamp_ns"].to_numpy())
    nominal_ns = NS_PER_S / rate_hz if rate_hz else np.inf
    gaps_ms = intervals_ns[intervals_ns > GAP_FACTOR * nominal_ns] / NS_PER_MS
    x_px, y_px = gaze["x_px"].to_numpy(), gaze["y_px"].to_numpy()
    located = int(np.count_nonzero(~np.isnan(x_px)))
    overflows_px = np.empty(0)
    if recording.size_px:
        width, height = recording.size_px
        is_outside = (x_px < 0) | (x_px >= width) | (y_px < 0) | (y_px >= height)
        x_px, y_px = x_px[is_outside], y_px[is_outside]
        overflows_px = np.hypot(x_px - x_px.clip(0, width), y_px - y_px.clip(0, height))
    return GazeQuality(
        intervals=len(intervals_ns),
        gaps=len(gaps_ms),
        gap_total_ms=gaps_ms.sum(),
        longest_gap_ms=gaps_ms.max(initial=0),
        expected_samples=max(len(gaze), round(intervals_ns.sum() / nominal_ns) + 1),
        located_samples=located,
        bounded_samples=located if recording.size_px else 0,
        outside_samples=len(overflows_px),
        overflow_total_px=overflows_px.sum(),
        largest_overflow_px=overflows_px.max(initial=0),
    )


def pooled(qualities: Sequence[GazeQuality]) -> GazeQuality:
    maxima = ("longest_gap_ms", "largest_overflow_px")
    values = {name: [getattr(quality, name) for quality in qualities] for name in GazeQuality.model_fields}
    return GazeQuality(**{name: max(each) if name in maxima else sum(each) for name, each in values.items()})
