"""A generated study with known vergence, bias and latency: Cloud tables without video, and `fixed` scenes."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import tomlkit

from gazerange.arrays import Floats, Ints
from gazerange.files import write_text
from gazerange.labels import DISTANCES
from gazerange.recordings.cloud_writer import write_cloud_tables
from gazerange.recordings.recording import Recording
from gazerange.times import NS_PER_S, containing_interval

EYE_SPACING_MM = 63.0
DISTANCES_M = np.array([0.4, 1.0, 4.0])
BINS = {"near": {"under_m": 0.5}, "middle": {"under_m": 2.0}, "far": {}}
VERGENCE_DEG = np.degrees(2 * np.arctan(EYE_SPACING_MM / 2000 / DISTANCES_M))
SACCADE_S = 0.06
LOOK_S = 3.0
FIXATIONS_PER_LOOK = 4
SAMPLE_RATE_HZ, FRAME_RATE_HZ = 200, 30
START_NS = 1_750_000_000 * NS_PER_S


@dataclass(frozen=True)
class Wearer:
    name: str
    bias_deg: float  # added to true vergence, as optical axes are not lines of sight
    latency_s: float  # from the start of a saccade until vergence has fully changed
    gain: float = 1.0  # measured vergence over true vergence


@dataclass(frozen=True)
class Task:
    """A folder of recordings, and the scene file that labels them."""

    recordings: Path
    scene: Path


def planted_wearers(count: int = 19, gains: tuple[float, float] = (1, 1)) -> list[Wearer]:
    """`gains` are the first wearer's and the last's."""
    draws = np.random.default_rng(0).uniform([-6, 0.15], [2, 0.3], (count, 2))
    draws = np.column_stack([draws, np.linspace(*gains, count)])
    return [Wearer(f"P{number}", *draw) for number, draw in enumerate(draws.tolist(), 1)]


def write_task(
    folder: Path, name: str, wearers: list[Wearer], seconds: float, in_metres: bool = False
) -> Task:
    """One recording for each wearer. A task named after a distance stays there; in others it changes."""
    looks = round(seconds / LOOK_S)
    stated = DISTANCES_M.tolist() if in_metres else DISTANCES
    if name in DISTANCES:
        distances = np.full(looks, DISTANCES.index(name))
        scene: dict[str, object] = {"distance": stated[distances[0]]}
    else:
        rng = np.random.default_rng(0)
        # Each round visits every distance, and does not start where the last one ended.
        distances = np.arange(3)
        while len(distances) < looks:
            if (order := rng.permutation(3))[0] != distances[-1]:
                distances = np.append(distances, order)
        distances = distances[:looks]
        spans = [(f"look.{i}", f"look.{i + 1}", stated[number]) for i, number in enumerate(distances)]
        scene = {"intervals": [dict(zip(("start", "end", "distance"), span, strict=True)) for span in spans]}
    if in_metres:
        scene["labels"] = BINS
    task = Task(folder / name, folder / f"{name}.toml")
    for wearer in wearers:
        recording = f"{name}_{wearer.name}_2025-06-15_15-06-40_generated"
        rng = np.random.default_rng(list(recording.encode()))
        _write_recording(task.recordings / recording, wearer, distances, rng)
    write_text(task.scene, tomlkit.dumps({"rule": "fixed", **scene}))
    return task


def _write_recording(folder: Path, wearer: Wearer, distances: Ints, rng: np.random.Generator) -> None:
    count = len(distances) * FIXATIONS_PER_LOOK
    # Each fixation is led by a saccade, and a look's event lies in the middle of its first one.
    bounds_s = np.append(0, np.cumsum(rng.uniform(0.6, 1.4, count) * LOOK_S / FIXATIONS_PER_LOOK))
    looks_s = bounds_s[::FIXATIONS_PER_LOOK]
    times_s = np.arange(0, bounds_s[-1], 1 / SAMPLE_RATE_HZ)
    saccades_s = bounds_s[:-1] - SACCADE_S / 2

    # Looks differ, but those at each distance average to the planted angle.
    scatter_deg = pd.Series(rng.normal(0, 0.6, len(distances)))
    scatter_deg -= scatter_deg.groupby(distances).transform("mean")
    levels_deg = wearer.gain * VERGENCE_DEG[distances] + wearer.bias_deg + scatter_deg.to_numpy()
    vergence_deg = _glide(times_s, saccades_s[::FIXATIONS_PER_LOOK], wearer.latency_s, levels_deg)
    vergence_deg += rng.normal(0, 0.1, len(times_s))
    azimuth_deg, elevation_deg = (
        _glide(times_s, saccades_s, SACCADE_S, rng.normal(0, 6, count)) for _ in "xy"
    )
    blinks_s = bounds_s[2 :: 2 * FIXATIONS_PER_LOOK] + 0.1
    blink = containing_interval(_ns(times_s), _ns(blinks_s), _ns(blinks_s + 0.15)) >= 0
    vergence_deg[blink] += 25  # a tracker goes on reporting, wrongly

    gaze = {"timestamp_ns": _ns(times_s), "x_px": 800 + 15 * azimuth_deg, "y_px": 600 - 15 * elevation_deg}
    fixations = {
        "fixation_id": np.arange(count) + 1,
        "start_ns": _ns(bounds_s[:-1] + SACCADE_S / 2),
        "end_ns": _ns(bounds_s[1:] - SACCADE_S / 2),
    }
    recording = Recording(
        path=folder,
        format="neon-cloud",
        frame_times_ns=_ns(np.arange(0, bounds_s[-1], 1 / FRAME_RATE_HZ)),
        video=None,
        gaze=pd.DataFrame(gaze).assign(worn=True, blink=blink),
        fixations=pd.DataFrame(fixations),
        events=pd.DataFrame(
            {"timestamp_ns": _ns(looks_s), "name": [f"look.{i}" for i in range(len(looks_s))]}
        ),
        camera=None,
        wearer=wearer.name,
        files=(),
        read_eye_states=lambda: pd.DataFrame(
            {"timestamp_ns": _ns(times_s), **_eye_states(vergence_deg, azimuth_deg, elevation_deg, rng)}
        ),
    )
    write_cloud_tables(folder, recording)


def _eye_states(
    vergence_deg: Floats, azimuth_deg: Floats, elevation_deg: Floats, rng: np.random.Generator
) -> dict[str, Floats]:
    """Pupils and eyeball centres are noise, which says nothing of distance."""
    eyes = {}
    elevation = np.radians(elevation_deg)
    for eye, side in (("left", -1), ("right", 1)):
        azimuth = np.radians(azimuth_deg - side * vergence_deg / 2)
        axis = np.sin(azimuth) * np.cos(elevation), -np.sin(elevation), np.cos(azimuth) * np.cos(elevation)
        for name, along, centre_mm in zip("xyz", axis, (side * EYE_SPACING_MM / 2, 15, -35), strict=True):
            eyes[f"{eye}_axis_{name}"] = along
            eyes[f"{eye}_centre_{name}_mm"] = rng.normal(centre_mm, 0.1, len(azimuth))
        eyes[f"{eye}_pupil_mm"] = rng.normal(4, 0.1, len(azimuth))
    return eyes


def _glide(times_s: Floats, starts_s: Floats, duration_s: float, levels: Floats) -> Floats:
    """A signal that sets off for each level at its start, and reaches it `duration_s` later."""
    corners_s = np.column_stack([starts_s, starts_s + duration_s]).ravel()
    return np.interp(times_s, corners_s[1:], levels.repeat(2)[:-1])


def _ns(times_s: Floats) -> Ints:
    return START_NS + np.round(times_s * NS_PER_S).astype(np.int64)
