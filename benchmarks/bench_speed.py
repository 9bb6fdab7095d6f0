"""`fast` against `paper`, against the first release and against bare decoding, through the command."""

import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np

from benchmarks.bench_grounding_dino import call_times_s
from benchmarks.inputs import excerpt, generated_recording, house_recording
from benchmarks.labelling import Labelled, label, share, time_label
from benchmarks.measure import SAMPLES, print_table, seconds
from gazerange.recordings.discovery import open_recording
from gazerange.runs.run import Run
from gazerange.times import NS_PER_S

RELEASE = "e758869"
HEADERS = [
    *(
        "Recording",
        "Method",
        "Frames/s",
        "× `paper`",
        "× decoding",
        "× playing",
        "Detector, SAM, DINOv2 pictures",
    ),
    *("Peak MB", "Command (s)", "0.1.0 (s)", "× 0.1.0", "Right", "Right in 0.1.0"),
]
ROLES = ("detector", "segmenter", "matcher")
PAPER_FRAMES = 5


@dataclass(frozen=True)
class Case:
    title: str
    recording: Path
    scenes: dict[str, Path]  # `paper` takes the one for words
    truth: Path | None


def main(work: Path, quick: bool) -> None:
    results: dict[tuple[str, str], Labelled] = {}
    print_table(HEADERS, (row for case in _cases(work, quick) for row in _rows(case, work, results)))
    _projection(work, quick, {title: done for (title, way), done in results.items() if way == "words"})


def _cases(work: Path, quick: bool) -> Iterator[Case]:
    def both(folder: Path) -> dict[str, Path]:
        return {way: folder / f"{way}.toml" for way in ("words", "examples")}

    if SAMPLES.is_dir() and not quick:
        kitchen, house = SAMPLES / "kitchen", house_recording(work)
        yield Case("`kitchen/second`", kitchen / "second", both(kitchen), kitchen / "second" / "truth.csv")
        yield Case("Around the house", house, both(house), None)
    made = generated_recording(work, "objects", 3 if quick else 40)
    yield Case("Generated `objects`", made.path, both(made.path), made.truth)
    room = generated_recording(work, "zones", 3 if quick else 20)
    tiny = work / "zones-with-sam-tiny.toml"
    tiny.write_text('segmenter = "sam2.1-hiera-tiny"\n' + room.words.read_text())
    yield Case("Generated `zones`", room.path, {"words": tiny}, room.truth)


def _rows(case: Case, work: Path, results: dict[tuple[str, str], Labelled]) -> Iterator[list[object]]:
    runs, recording = work / "speed", open_recording(case.recording)
    frames = len(recording.frame_times_ns)
    decoding_s = seconds(lambda: _decode(recording.video.paths[0]), 3) / frames
    playing_s = np.ptp(recording.frame_times_ns) / NS_PER_S / frames
    sample = excerpt(case.recording, list(range(PAPER_FRAMES)), runs / f"{case.recording.name}-sample")
    paper = label(sample, case.scenes["words"], runs / "paper", "--method", "paper")
    yield [case.title, "`paper`", f"{1 / _frame_s(paper):.2g}", 1, *[""] * (len(HEADERS) - 4)]
    for way, scene in case.scenes.items():
        done = results[case.title, way] = label(case.recording, scene, runs / f"{case.recording.name}-{way}")
        released_s = time_label(case.recording, scene, runs / "released", source=_release(work))
        released, frame_s = Labelled(Run.open(runs / "released"), released_s), _frame_s(done)
        yield [
            *("", way, f"{1 / frame_s:.0f}", f"{_frame_s(paper) / frame_s:.0f}"),
            *(f"{frame_s / decoding_s:.1f}", f"{frame_s / playing_s:.2f}"),
            ", ".join(str(done.entry.model_calls.get(role, 0)) for role in ROLES),
            *(f"{done.entry.peak_memory_mb:.0f}", f"{done.command_s:.0f}", f"{released_s:.0f}"),
            f"{released_s / done.command_s:.1f}",
            *(share(*one.score(case.truth)) if case.truth else "" for one in (done, released)),
        ]


def _release(work: Path) -> Path:
    folder = work / RELEASE
    if not folder.exists():
        subprocess.run(["git", "clone", "--quiet", Path(__file__).parents[1], folder], check=True)
        subprocess.run(["git", "-C", folder, "checkout", "--quiet", RELEASE], check=True)
    return folder


def _projection(work: Path, quick: bool, by_words: dict[str, Labelled]) -> None:
    """Each of the same detector calls at tuned Grounding DINO's cost, on top of DETR's, which stays in."""
    stock_s, tuned_s = call_times_s(work, quick)
    print(f"Projection, with Grounding DINO at {stock_s:.2f} s stock and {tuned_s:.2f} s tuned:\n")

    def row(title: str, done: Labelled) -> list[str]:
        frames, calls = done.entry.frames, done.entry.model_calls["detector"]
        frame_s = _frame_s(done) + tuned_s * calls / frames
        return [title, f"{frames / calls:.0f}", f"{1 / frame_s:.1f}", f"{stock_s / frame_s:.0f}"]

    rows = (row(title, done) for title, done in by_words.items() if done.run.manifest.scene.rule == "objects")
    print_table(["Recording", "Frames for each detector call", "Frames/s", "× `paper`"], rows)


def _frame_s(done: Labelled) -> float:
    return done.entry.labelling_s / done.entry.frames


def _decode(path: Path) -> None:
    with av.open(str(path)) as container:
        stream = container.streams.video[0]
        stream.thread_type = "AUTO"
        for _ in container.decode(stream):
            pass
