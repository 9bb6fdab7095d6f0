"""`render` against decoding the same video and encoding it again with the same settings."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import av

import gazerange
from benchmarks.measure import print_table
from gazerange.recordings.cloud_writer import VIDEO_NAME
from gazerange.recordings.video_writer import ENCODER
from gazerange.synthetic.generator import Generated, generate_recording
from gazerange.synthetic.script import Kind


def main(work: Path, quick: bool) -> None:
    cases: list[tuple[Kind, bool]] = [("objects", False), ("zones", False), ("objects", True)]
    headers = ["Scene", "Frames", "Bare, ms a frame", "`render`, ms a frame", "Ratio", "Ratio of CPU time"]
    print_table(headers, (_row(work, *case, 5 if quick else 30) for case in cases))


def _row(work: Path, kind: Kind, by_examples: bool, seconds: int) -> list[object]:
    """By examples, the first rendering also runs the model that outlines the objects."""
    made = Generated(work / "render" / kind)
    if not made.truth.exists():
        generate_recording(made.path, kind, seconds=seconds, seed=0, detections=True)
    with tempfile.TemporaryDirectory() as scratch:
        scene, detections = (made.examples, None) if by_examples else (made.words, made.detections)
        run = gazerange.label(made.path, scene, Path(scratch, "run"), detections=detections)
        gazerange.render(run, frames=[0])  # leaves imports and loading the model out of the timing
        bare_s, bare_cpu_s = _timed(lambda: _transcode(made.path / VIDEO_NAME, Path(scratch, "bare.mp4")))
        render_s, render_cpu_s = _timed(lambda: gazerange.render(run))
    frames = run.entry(kind).frames
    times = [f"{1000 * total_s / frames:.1f}" for total_s in (bare_s, render_s)]
    name = f"{kind}, {'by examples' if by_examples else 'given detections'}"
    return [name, frames, *times, f"{render_s / bare_s:.2f}", f"{render_cpu_s / bare_cpu_s:.2f}"]


def _timed(work: Callable[[], object]) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - cpu


def _transcode(source: Path, target: Path) -> None:
    """Decoded frames go straight to the encoder, with no conversion of colour."""
    with av.open(str(source)) as reading, av.open(str(target), "w") as writing:
        decoder = reading.streams.video[0]
        encoder = writing.add_stream("libx264", rate=30, options=ENCODER)
        encoder.width, encoder.height = decoder.width, decoder.height
        encoder.time_base = encoder.codec_context.time_base = decoder.time_base
        decoder.thread_type = encoder.thread_type = "AUTO"
        for frame in reading.decode(decoder):
            frame.pict_type = av.video.frame.PictureType.NONE  # or the encoder would copy the source's
            writing.mux(encoder.encode(frame))
        writing.mux(encoder.encode())
