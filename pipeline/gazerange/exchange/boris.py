"""BORIS's projects, in format 7.0, and its table of aggregated events."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from gazerange.errors import InputError
from gazerange.exchange.intervals import CodedInterval
from gazerange.exchange.playback import Playback
from gazerange.exchange.start_stop import paired
from gazerange.files import read_text
from gazerange.labels import label_colours
from gazerange.paths import relative_path
from gazerange.runs.run import Run

PROJECT_NAME = "gazerange.boris"
PLAYERS = 8


def boris_files(run: Run, out: Path) -> Iterator[tuple[Path, str | pd.DataFrame]]:
    observations = {}
    for name in run.recordings:
        playback = Playback.of(run, name)
        intervals = playback.intervals_ms(run.frame_labels(name, "final")["final"])
        observations[name] = _observation(run, intervals, playback, out)
        yield out / f"{name}.csv", _aggregated_events(name, intervals)
    project = {
        "project_format_version": "7.0",
        "project_name": run.folder.name,
        "project_date": run.manifest.created[:19],
        "project_description": "Labels from gazerange",
        "time_format": "hh:mm:ss",
        "behaviors_conf": _ethogram(run),
        "observations": observations,
        **{key: {} for key in ("subjects_conf", "independent_variables", "coding_map", "converters")},
        **{key: [] for key in ("behavioral_categories", "behaviors_coding_map")},
    }
    yield out / PROJECT_NAME, json.dumps(project) + "\n"


def _aggregated_events(name: str, intervals: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Observation id": name,
            "Subject": "No focal subject",
            "Behavior": intervals["value"],
            "Behavior type": "STATE",
            "Start (s)": intervals["start"] / 1000,
            "Stop (s)": intervals["stop"] / 1000,
            "Duration (s)": (intervals["stop"] - intervals["start"]) / 1000,
        }
    )


def _ethogram(run: Run) -> dict[str, dict[str, object]]:
    """States that exclude each other, on the keys that gazerange's own pages use."""
    labels = run.manifest.scene.labels
    colours = label_colours(labels)
    return {
        str(number): {
            "type": "State event",
            "key": str(number + 1),
            "code": name,
            "description": label.meaning,
            "color": colours[name],
            "category": "",
            "modifiers": {},
            "excluded": ",".join(other for other in labels if other != name),
            "coding map": "",
        }
        for number, (name, label) in enumerate(labels.items())
    }


def _observation(run: Run, intervals: pd.DataFrame, playback: Playback, out: Path) -> dict[str, object]:
    """An event is time, subject, behaviour, modifier and comment. A state has one at each end."""
    events = [
        [time_ms / 1000, "", label, "", ""]
        for start_ms, stop_ms, label in intervals.itertuples(index=False)
        for time_ms in (start_ms, stop_ms)
    ]
    observation = {
        "type": "LIVE",
        "file": [],
        "date": run.manifest.created[:19],
        "description": "",
        "time offset": 0.0,
        "observation time interval": [0, 0],
        "independent_variables": {},
        "close_behaviors_between_videos": False,
        "events": events,
    }
    if not playback.lengths_s:
        return observation
    lengths_s = {relative_path(path, out).as_posix(): length for path, length in playback.lengths_s.items()}
    frame_rate = round(len(playback.starts_ms) / sum(lengths_s.values()), 3)
    return observation | {
        "type": "MEDIA",
        "file": {str(player): [] for player in range(1, PLAYERS + 1)} | {"1": list(lengths_s)},
        "media_info": {
            "length": lengths_s,
            "fps": dict.fromkeys(lengths_s, frame_rate),
            "hasVideo": dict.fromkeys(lengths_s, True),
            "hasAudio": dict.fromkeys(lengths_s, False),
            "offset": {"1": 0.0},
        },
    }


def read_project(path: Path) -> list[CodedInterval]:
    """Every observation's state events."""
    try:
        project = json.loads(read_text(path))
        states = {one["code"] for one in project["behaviors_conf"].values() if "state" in one["type"].lower()}
        edges = [edge for name, one in project["observations"].items() for edge in _edges(name, one, states)]
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
        raise InputError(f"{path}: not a BORIS project that can be read.") from None
    return paired(edges)


def _edges(name: str, observation: dict[str, Any], states: set[str]) -> Iterator[CodedInterval]:
    # BORIS adds an observation's offset to the player's time.
    offset_s = float(observation.get("time offset") or 0)
    media = next(iter(dict(observation.get("file") or {}).get("1", [])), "")
    for time_s, subject, behaviour, *_ in observation["events"]:
        if behaviour in states:
            time_s = float(time_s) - offset_s
            yield CodedInterval(time_s, time_s, str(behaviour), str(subject), name, str(media))
