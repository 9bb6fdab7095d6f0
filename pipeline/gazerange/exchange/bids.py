"""A BIDS dataset of behavioural events. It is made to be shared, so people get the report's codes."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import pandas as pd
from text_unidecode import unidecode

from gazerange.errors import InputError
from gazerange.exchange.intervals import tracker_intervals_ns
from gazerange.reports.names import Names
from gazerange.runs.run import Run
from gazerange.tables import as_plain_text
from gazerange.times import NS_PER_S

BIDS_VERSION = "1.10.1"
DEFAULT_TASK = "gaze"


def bids_files(run: Run, out: Path, names: Names) -> Iterator[tuple[Path, str]]:
    description = {
        "Name": names.title(),
        "BIDSVersion": BIDS_VERSION,
        "DatasetType": "raw",
        "GeneratedBy": [{"Name": "gazerange", "Version": version("gazerange")}],
    }
    yield out / "dataset_description.json", _json(description)
    for name, path in bids_paths(run, out, names).items():
        frames = run.frame_labels(name, "timestamp", "final")
        intervals = tracker_intervals_ns(frames)
        events = pd.DataFrame(
            {
                "onset": (intervals["start"] - frames["timestamp"].min()) / NS_PER_S,
                "duration": (intervals["stop"] - intervals["start"]) / NS_PER_S,
                "trial_type": intervals["value"].map(as_plain_text),
            }
        )
        yield path, events.to_csv(sep="\t", index=False, float_format="%.6f", lineterminator="\n")
        yield path.with_suffix(".json"), _json(_sidecar(run, name, names))


def bids_paths(run: Run, out: Path, names: Names) -> dict[str, Path]:
    """Each recording's table. Those of one person and task are its runs, in the order of the run."""
    subject_of = _subjects(run, names)
    stems = {
        name: f"sub-{subject_of[entry.participant or name]}_task-{_task(run, name, names)}"
        for name, entry in run.recordings.items()
    }
    # Windows and macOS take two spellings for one file.
    totals, seen, paths = Counter(map(str.lower, stems.values())), Counter[str](), {}
    for name, stem in stems.items():
        seen[stem.lower()] += 1
        repeat = f"_run-{seen[stem.lower()]}" if totals[stem.lower()] > 1 else ""
        paths[name] = out / stem.partition("_")[0] / "beh" / f"{stem}{repeat}_events.tsv"
    return paths


def _subjects(run: Run, names: Names) -> dict[str, str]:
    """By participant."""
    subject_of: dict[str, str] = {}
    for participant in dict.fromkeys(entry.participant or name for name, entry in run.recordings.items()):
        subject = _alphanumeric(re.sub(r"^(participant |sub-)", "", names.participant(participant)))
        if not subject or subject.lower() in map(str.lower, subject_of.values()):
            raise InputError(
                f"{run.folder}: BIDS keeps only an id's letters and digits, and those of '{participant}' do "
                "not tell it from the others. Give it another id with `gazerange label --recordings`."
            )
        subject_of[participant] = subject
    return subject_of


def _task(run: Run, name: str, names: Names) -> str:
    task = run.entry(name).task
    return (task and _alphanumeric(names.setting(task))) or DEFAULT_TASK


def _sidecar(run: Run, name: str, names: Names) -> dict[str, object]:
    levels = {
        as_plain_text(label): names.scene_text(settings.meaning) or f"The gaze was labelled {label}."
        for label, settings in run.manifest.scene.labels.items()
    }
    return {
        "TaskName": _task(run, name, names),
        "onset": {"Description": "From the scene video's first frame, on the tracker's clock.", "Units": "s"},
        "duration": {"Description": "Until the label changes, or the video has a gap.", "Units": "s"},
        "trial_type": {
            "LongName": "Gaze label",
            "Description": "Automatic, with any corrections by a reviewer. Time without a label has no row.",
            "Levels": levels,
        },
    }


def _alphanumeric(text: str) -> str:
    return re.sub("[^A-Za-z0-9]", "", unidecode(text))


def _json(content: object) -> str:
    return json.dumps(content, indent=2, ensure_ascii=False) + "\n"
