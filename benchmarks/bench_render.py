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
    kinds: list[Kind] = ["objects", "zones"]
    headers = ["Rule", "Frames", "Bare, ms a frame", "`render`, ms a frame", "Ratio", "Ratio of CPU time"]
    print_table(headers, (_row(work, kind, 5 if quick else 30) for kind in kinds))


def _row(work: Path, kind: Kind, seconds: int) -> list[object]:
    made = Generated(work / "render" / kind)
    if not made.truth.exists():
        generate_recording(made.path, kind, seconds=seconds, seed=0, detections=True)
    with tempfile.TemporaryDirectory() as scratch:
        run = gazerange.label(made.path, made.words, Path(scratch, "run"), detections=made.detections)
        gazerange.render(run, frames=[0])  # leaves imports out of the timing
        bare_s, bare_cpu_s = _timed(lambda: _transcode(made.path / VIDEO_NAME, Path(scratch, "bare.mp4")))
        render_s, render_cpu_s = _timed(lambda: gazerange.render(run))
    frames = run.entry(kind).frames
    times = [f"{1000 * total_s / frames:.1f}" for total_s in (bare_s, render_s)]
    return [kind, frames, *times, f"{render_s / bare_s:.2f}", f"{render_cpu_s / bare_cpu_s:.2f}"]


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
