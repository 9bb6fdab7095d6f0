"""`fast` against `paper` (stock transformers in float32) and against bare decoding, through the command."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np

from benchmarks.bench_grounding_dino import call_times_s
from benchmarks.inputs import excerpt, generated_recording, house_recording, long_recording
from benchmarks.labelling import Labelled, label, share
from benchmarks.measure import SAMPLES, print_table, seconds
from gazerange.recordings.discovery import open_recording
from gazerange.synthetic.generator import Generated
from gazerange.times import NS_PER_S

HEADERS = [
    *("Recording", "Method", "Frames", "Frames/s", "× `paper`", "× decoding", "× playing time"),
    *("Detector, SAM, DINOv2 calls", "Peak MB", "Command (s)", "Right"),
]
ROLES = ("detector", "segmenter", "matcher")


@dataclass(frozen=True)
class Case:
    title: str
    recording: Path
    scenes: dict[str, Path]  # `paper` takes the first
    truth: Path | None
    paper_frames: list[int] | None  # None: all of them


def main(work: Path, quick: bool) -> None:
    results: dict[tuple[str, str], Labelled] = {}
    long = Generated(long_recording(work, quick))
    print_table(HEADERS, (row for case in _cases(work, quick, long) for row in _rows(case, work, results)))
    _growth_and_relabelling(work, quick, long, results["Generated `objects`", "examples"])
    _projection(work, quick, {title: done for (title, way), done in results.items() if way == "words"})


def _cases(work: Path, quick: bool, long: Generated) -> Iterator[Case]:
    def spread(recording: Path) -> list[int]:
        count = len(open_recording(recording).frame_times_ns)
        return np.linspace(0, count - 1, 3 if quick else 30).astype(int).tolist()

    def both(folder: Path) -> dict[str, Path]:
        return {way: folder / f"{way}.toml" for way in ("words", "examples")}

    if SAMPLES.is_dir():
        window, house = SAMPLES / "window", house_recording(work)
        sample = [40, 80, 120] if quick else None
        yield Case("`window/native`", window / "native", both(window), window / "truth.csv", sample)
        yield Case("Around the house", house, both(house), None, spread(house))
    yield Case("Generated `objects`", long.path, both(long.path), long.truth, spread(long.path))
    room = generated_recording(work, "zones", 5 if quick else 60)
    tiny = work / "zones-with-sam-tiny.toml"
    tiny.write_text('segmenter = "sam2.1-hiera-tiny"\n' + room.words.read_text())
    yield Case("Generated `zones`", room.path, {"words": tiny}, room.truth, list(range(2 if quick else 20)))


def _rows(case: Case, work: Path, results: dict[tuple[str, str], Labelled]) -> Iterator[list[object]]:
    runs, recording = work / "speed", open_recording(case.recording)
    frames = len(recording.frame_times_ns)
    decoding_s = seconds(lambda: _decode(recording.video.paths[0]), 1 if frames > 10_000 else 3) / frames
    playing_s = np.ptp(recording.frame_times_ns) / NS_PER_S / frames

    def row(method: str, done: Labelled, truth: Path | None) -> list[object]:
        frame_s, entry = _frame_s(done), done.entry
        return [
            *(case.title, method, entry.frames, f"{1 / frame_s:.3g}", f"{_frame_s(paper) / frame_s:.0f}"),
            *(f"{frame_s / decoding_s:.1f}", f"{frame_s / playing_s:.2f}"),
            ", ".join(str(entry.model_calls.get(role, 0)) for role in ROLES),
            *(f"{entry.peak_memory_mb:.0f}", f"{done.command_s:.0f}"),
            share(*done.score(truth)) if truth else "no truth",
        ]

    sample, truth = case.recording, case.truth
    if case.paper_frames:
        sample = excerpt(case.recording, case.paper_frames, runs / f"{case.recording.name}-sample")
        truth = sample / "truth.csv" if (sample / "truth.csv").exists() else truth
    paper = label(sample, next(iter(case.scenes.values())), runs / "paper", "--method", "paper")
    yield row("`paper`", paper, truth)
    for way, scene in case.scenes.items():
        done = results[case.title, way] = label(case.recording, scene, runs / f"{case.recording.name}-{way}")
        yield row(f"`fast` by {way}", done, case.truth)


def _growth_and_relabelling(work: Path, quick: bool, long: Generated, first: Labelled) -> None:
    short = generated_recording(work, "objects", 2 if quick else 90)
    tenth = label(short.path, short.examples, work / "speed" / "tenth").entry
    changed = long.path / "changed.toml"
    changed.write_text(long.examples.read_text().replace('"middle"', '"far"'))
    again, whole = label(long.path, changed, first.run.folder, afresh=False), first.entry
    print_table(
        ["Generated `objects` by examples", "Ratio", "From"],
        [
            _ratio("Ten times the length: time", whole.labelling_s, tenth.labelling_s, "s"),
            _ratio("Ten times the length: peak memory", whole.peak_memory_mb, tenth.peak_memory_mb, "MB"),
            _ratio("Relabelling: labelling time", again.entry.labelling_s, whole.labelling_s, "s"),
            _ratio("Relabelling: the whole command", again.command_s, first.command_s, "s"),
        ],
    )
    print(f"Relabelling made {sum(again.entry.model_calls.values())} model calls.\n")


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


def _ratio(title: str, part: float, whole: float, unit: str) -> list[str]:
    return [title, f"{part / whole:.3g}", f"{part:.1f} and {whole:.1f} {unit}"]


def _decode(path: Path) -> None:
    with av.open(str(path)) as container:
        stream = container.streams.video[0]
        stream.thread_type = "AUTO"
        for _ in container.decode(stream):
            pass
