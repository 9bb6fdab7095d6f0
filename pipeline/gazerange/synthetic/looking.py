"""Scripted gaze: fixations that follow what they rest on, with saccades and blinks between them."""

from typing import NamedTuple

import numpy as np

from gazerange.arrays import Bools, Floats
from gazerange.synthetic.view import View, mapped

SAMPLE_RATE_HZ = 200
SACCADE_SAMPLES = (6, 13)
BLINK_SAMPLES = (24, 44)
BLINK_SHARE = 0.07  # of the gaps between fixations
SHORTEST_FIXATION_SAMPLES = 20
MEAN_FIXATION_SAMPLES = 56
JITTER_DEG = 0.08
DRIFT_DEG = 0.15  # over one fixation
BESIDE_DEG = 2.0
EDGE_DEG = 0.5
# Shares of fixations. `beside` is on nothing that has a distance, but close to something that has.
AIMS = {"near": 0.25, "middle": 0.25, "far": 0.25, "beside": 0.125, "none": 0.125}


class Gaze(NamedTuple):
    points_px: Floats
    blink: Bools
    fixations: list[tuple[int, int]]  # first and last sample


def look(view: View, times_s: Floats, rng: np.random.Generator) -> Gaze:
    count = len(times_s)
    points, blink = np.zeros((count, 2)), np.zeros(count, bool)
    fixations: list[tuple[int, int]] = []
    end = 0
    while end < count:
        blinks = bool(fixations) and rng.random() < BLINK_SHARE
        gap = int(rng.integers(*(BLINK_SAMPLES if blinks else SACCADE_SAMPLES)))
        first = min(end + gap, count - 1)
        extra = rng.gamma(2, (MEAN_FIXATION_SAMPLES - SHORTEST_FIXATION_SAMPLES) / 2)
        stop = first + SHORTEST_FIXATION_SAMPLES + int(extra)
        if stop + BLINK_SAMPLES[1] > count:
            stop = count
        points[first:stop] = _fixation(view, times_s[first:stop], rng)
        origin = points[end - 1] if fixations else np.array(view.size_px) / 2
        eased = (1 - np.cos(np.linspace(0, np.pi, first - end + 2)[1:-1, None])) / 2
        points[end:first] = origin + eased * (points[first] - origin)
        blink[end:first] = blinks
        fixations.append((first, stop - 1))
        end = stop
    points += rng.normal(0, JITTER_DEG * view.px_per_degree, points.shape)
    return Gaze(points.clip(1, np.array(view.size_px) - 2), blink, fixations)


def true_labels(view: View, times_s: Floats, points_px: Floats, blink: Bools) -> list[str]:
    """What lies under each point at its time; `skip` in a blink or at the edge between two labels."""
    labels = view.label_at(times_s, points_px[:, None])
    at_edge = (view.labels_around(times_s, points_px[:, None], EDGE_DEG)[:, 0] != labels).any(axis=1)
    return np.where(blink | at_edge, "skip", labels[:, 0]).tolist()


def _fixation(view: View, times_s: Floats, rng: np.random.Generator) -> Floats:
    middle_s = times_s[[len(times_s) // 2]]
    target_px = _target(view, middle_s, rng)
    index = int(view.thing_at(middle_s, target_px)[0, 0])
    on_thing = mapped(np.linalg.inv(view.to_picture(middle_s, index)), target_px)
    drift = rng.normal(0, DRIFT_DEG * view.px_per_degree / np.sqrt(len(times_s)), (len(times_s), 2))
    return mapped(view.to_picture(times_s, index), on_thing)[:, 0] + drift.cumsum(axis=0)


def _target(view: View, time_s: Floats, rng: np.random.Generator) -> Floats:
    """A point drawn evenly from all that fit the aim, so that edges get their share."""
    candidates = rng.uniform(0.06, 0.94, (1, 200, 2)) * view.size_px
    aim = rng.choice(list(AIMS), p=list(AIMS.values()))
    fits = view.label_at(time_s, candidates)[0] == ("none" if aim == "beside" else aim)
    if aim == "beside":
        fits &= (view.labels_around(time_s, candidates, BESIDE_DEG)[0] != "none").any(axis=1)
    return candidates[:, [fits.argmax()]]
