"""Fifteen minutes by examples: time and memory against length, and relabelling after each kind of change."""

import shutil
from pathlib import Path

from benchmarks.inputs import generated_recording, house_recording
from benchmarks.labelling import label
from benchmarks.long_study import long_study
from benchmarks.measure import SAMPLES, print_table
from gazerange.scenes.loading import load_scene
from gazerange.scenes.parts import Code, Example
from gazerange.scenes.saving import scene_toml
from gazerange.scenes.scene import Scene

REPEATS = 13  # of 71 s


def main(work: Path, quick: bool) -> None:
    is_real, folder = SAMPLES.is_dir() and not quick, work / "length"
    recording = house_recording(work) if is_real else generated_recording(work, "objects", 3).path
    examples = recording / "examples.toml"
    shutil.rmtree(folder, ignore_errors=True)
    long = long_study(recording, REPEATS, 1, folder / "study") / "p00"
    short, first = label(recording, examples, folder / "short"), label(long, examples, folder / "run")
    cache_bytes = sum(path.stat().st_size for path in first.run.cache.folder.rglob("*.msgpack"))
    video_bytes = sum(path.stat().st_size for path in long.glob("*.mp4"))
    print_table(
        ["Frames", "Command (s)", "Peak MB"],
        (
            [one.entry.frames, f"{one.command_s:.0f}", f"{one.entry.peak_memory_mb:.0f}"]
            for one in (short, first)
        ),
    )
    print(f"The cache is {cache_bytes / 1e6:.1f} MB, {cache_bytes / video_bytes:.1%} of the video.\n")

    def row(change: str, scene: Scene) -> list[str]:
        (folder / "changed.toml").write_text(scene_toml(scene, change))
        again = label(long, folder / "changed.toml", folder / "run", afresh=False)
        seconds = again.command_s, again.entry.labelling_s
        return [change, *(f"{one:.1f}" for one in seconds), f"{again.command_s / first.command_s:.1%}"]

    seen = first.run.fixation_labels(first.name).query("auto != ''").iloc[-1]
    frame, point_px = seen["middle_frame"], (seen["gaze_x"], seen["gaze_y"])
    scene = load_scene(examples)
    thing = scene.objects[seen["object"]]
    thing.examples.append(Example(recording=long, frame=frame, point=point_px))
    rows = [row("A new example", scene)]
    code = Code(recording=long, frame=frame, x=point_px[0], y=point_px[1], label=seen["object"])
    scene = scene.model_copy(update={"codes": [code]})
    rows.append(row("A new code", scene))
    scene.objects[seen["object"]] = thing.model_copy(update={"distance": "far"})
    rows.append(row("A changed distance", scene))
    print_table(["Relabelling after", "Command (s)", "Without start-up (s)", "Of the first run"], rows)
