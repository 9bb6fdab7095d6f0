from pathlib import Path

import numpy as np
import pytest

from gazerange.errors import InputError
from gazerange.recordings.streams import event_table
from gazerange.rules.events import fixed_distances, within_task
from gazerange.scenes.loading import parse_scene
from gazerange.scenes.parts import TaskEvents
from gazerange.scenes.scene import Scene

S, E = "task.start", "task.end"


def timeline(names):
    """A frame each second, with these events on them. A tuple is several events on one frame."""
    times_ns = np.arange(len(names)) * 10**9
    marks = [(time, name) for time, at in zip(times_ns, names, strict=True) for name in np.ravel(at) if name]
    return times_ns, event_table([time for time, _ in marks], [name for _, name in marks])


def distances(names, *intervals):
    keys = ("start", "end", "distance")
    scene = Scene(rule="fixed", intervals=[dict(zip(keys, each.split(), strict=True)) for each in intervals])
    return "".join(distance[:1] or "-" for distance in fixed_distances(*timeline(names), scene))


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["", ""], [1, 1]),
        (["", S, ""], [0, 1, 1]),
        (["", E, ""], [1, 1, 0]),
        ([S, E, "", S, E], [1, 1, 0, 1, 1]),
        ([S, (S, E), E, ""], [1, 1, 1, 0]),
    ],
)
def test_default_task_events_may_be_absent_or_repeat(names, expected):
    assert within_task(*timeline(names), TaskEvents()).tolist() == expected


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ([S, "", S, E], r"'task.start' event at 0.0 s has no 'task.end' event before .* 2.0 s"),
        ([S, S], "'task.start' event at 0.0 s has no 'task.end'"),
        ([S, E, S, ""], "last 'task.start' event has no 'task.end' event after it. It is at 2.0 s"),
        ([S, E, "", E], "'task.end' event at 3.0 s has no 'task.start'"),
        ([E, S, E], "'task.end' event at 0.0 s has no 'task.start'"),
        ([E, E], "'task.end' event at 1.0 s has no 'task.start'"),
    ],
)
def test_an_unmatched_event_is_named(names, cause):
    with pytest.raises(InputError, match=cause):
        within_task(*timeline(names), TaskEvents())
    if {S, E} <= set(names):
        with pytest.raises(InputError, match=cause):
            distances(names, f"{S} {E} near")


@pytest.mark.parametrize(("key", "name"), [("start", S), ("end", E)])
def test_a_default_event_that_the_scene_names_must_exist_even_after_saving(key, name):
    scene = parse_scene(f'rule = "fixed"\ndistance = "near"\n[task]\n{key} = "{name}"', Path("scene.toml"))
    saved = Scene.model_validate_json(scene.model_dump_json())
    assert within_task(*timeline([name]), saved.task).all()
    with pytest.raises(InputError, match=f"no event '{name}', which the scene names"):
        within_task(*timeline(["other"]), saved.task)


def test_intervals_may_share_an_end_nest_and_follow_on():
    assert distances(["a", "stop", "", "b", "stop"], "a stop near", "b stop far") == "nn-ff"
    assert distances(["a", "", "b", "y", "", "x"], "a x near", "b y far") == "nnffnn"
    assert distances(["a", "", "b", "", "c", ""], "a b near", "b c far") == "nnfff-"
    with pytest.raises(InputError, match=r"'stop' event at 2\.0 s has no 'a' or 'b' event"):
        distances(["a", "stop", "stop", "b", "stop"], "a stop near", "b stop far")
