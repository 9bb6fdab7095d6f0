"""Sorting the recordings of several runs into settings and participants."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from gazerange.errors import InputError
from gazerange.runs.run import Run

FIXED_DISTANCE = "fixed-distance"


@dataclass(frozen=True)
class RunRecording:
    run: Run
    name: str
    session: str  # z-scores pool a participant's recordings of one session


def group_recordings(runs: Sequence[Run]) -> dict[tuple[str, str], list[RunRecording]]:
    """Recordings by setting and participant.

    Fixed-distance recordings form one setting and one session: each holds a single distance, which
    standardising it alone would erase. Others go by their task or, without one, by their scene.
    """
    groups = defaultdict(list)
    for run, scene_name in zip(runs, _scene_names(runs), strict=True):
        for name, entry in run.recordings.items():
            if run.manifest.scene.rule == "fixed" and sum(map(bool, entry.labels.values())) == 1:
                groups[FIXED_DISTANCE, entry.participant].append(RunRecording(run, name, ""))
            else:
                groups[entry.task or scene_name, entry.participant].append(
                    RunRecording(run, name, entry.session)
                )
    if not groups:
        raise InputError(f"{', '.join(str(run.folder) for run in runs)}: no recording has been labelled.")
    return dict(groups)


def _scene_names(runs: Sequence[Run]) -> list[str]:
    """A scene is called after the first run that uses it."""
    scenes = [run.manifest.scene for run in runs]
    firsts = [runs[scenes.index(scene)].folder for scene in scenes]
    names = [folder.name for folder in set(firsts)]
    return [folder.name if names.count(folder.name) == 1 else str(folder) for folder in firsts]
