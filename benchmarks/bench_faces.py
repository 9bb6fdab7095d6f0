"""`anonymise --phrase face`: its time, and sheets of the `hands` stills on which to count missed faces."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
import skimage.data

import gazerange
from benchmarks.inputs import excerpt
from benchmarks.measure import COMMAND, SAMPLES, print_table
from gazerange.inference.faces import FindFaces
from gazerange.inference.loaded_models import InferenceSettings, LoadedModels
from gazerange.models.lock import resolve
from gazerange.recordings.cloud_writer import VIDEO_NAME
from gazerange.recordings.discovery import open_recording
from gazerange.recordings.rotation import UPRIGHT
from gazerange.recordings.video_writer import write_video
from gazerange.sharing.mosaic import boxes_to_cover
from gazerange.sharing.search import FACE_DETECTOR, MIN_FACE_SCORE
from gazerange.times import NS_PER_S

FRAMES_A_STILL = 16
COLUMNS, TILE_PX = 5, (256, 144)


def main(work: Path, quick: bool) -> None:
    gazerange.models.fetch(FACE_DETECTOR)
    recordings = {"Neon, with a moving face": _neon_with_a_face(work / "faces" / "neon", 8 if quick else 144)}
    if not quick:
        recordings["hands/cards/second"] = SAMPLES / "hands/cards/second"
    headers = ["Video", "Size", "Plays, s", "Takes, s", "CPU time, s", "Times the playing time"]
    print_table(headers, (_timed(name, folder) for name, folder in recordings.items()))
    for folder in sorted(SAMPLES.glob("hands/*/*/")):
        print(_sheet(folder, work / "faces" / f"{folder.parent.name}-{folder.name}.png", 5 if quick else 50))


def _neon_with_a_face(folder: Path, frames: int) -> Path:
    """Real 1600x1200 video, with a portrait that crosses it."""
    source = SAMPLES / "window" / "native"
    if not folder.exists():
        times_ns = open_recording(excerpt(source, list(range(frames)), folder)).frame_times_ns
        images = [image for _, image in open_recording(source).video.frames(range(frames))]
        for number, image in enumerate(images):
            image[200:712, 7 * number : 7 * number + 512] = skimage.data.astronaut()
        write_video(folder / VIDEO_NAME, images, times_ns)
    return folder


def _timed(name: str, folder: Path) -> list[object]:
    """The whole command, with its start-up."""
    recording = open_recording(folder)
    playing_s = np.ptp(recording.frame_times_ns) / NS_PER_S
    start_s, start_cpu_s = time.perf_counter(), sum(os.times()[2:4])
    with tempfile.TemporaryDirectory() as scratch:
        command = [COMMAND, "anonymise", folder, "--out", Path(scratch, "out"), "--phrase", "face"]
        subprocess.run(command, check=True, capture_output=True)
    wall_s, cpu_s = time.perf_counter() - start_s, sum(os.times()[2:4]) - start_cpu_s
    size = "x".join(map(str, recording.video.size_px))
    return [name, size, *(f"{value:.1f}" for value in (playing_s, wall_s, cpu_s, wall_s / playing_s))]


def _sheet(folder: Path, path: Path, stills: int) -> Path:
    """Each still is searched as a keyframe, and what would be covered is outlined."""
    indices = range(FRAMES_A_STILL // 2, stills * FRAMES_A_STILL, FRAMES_A_STILL)
    frames = [frame for _, frame in open_recording(folder).video.decoded(indices)]
    request = FindFaces(0, stills - 1, 1, UPRIGHT, MIN_FACE_SCORE)
    models = LoadedModels(InferenceSettings({"face_detector": resolve(FACE_DETECTOR)}))
    found = request.compute([request.prepare(0, frame) for frame in frames], models)
    tiles = []
    for number, (frame, faces) in enumerate(zip(frames, found, strict=True)):
        image = frame.to_ndarray(format="bgr24")
        for left, top, right, bottom in np.rint(boxes_to_cover([faces], 0)).astype(int).tolist():
            cv2.rectangle(image, (left, top), (right, bottom), (0, 255, 255), 4)
        cv2.putText(image, str(number), (10, 520), cv2.FONT_HERSHEY_SIMPLEX, 2, (0, 255, 0), 4)
        tiles.append(cv2.resize(image, TILE_PX, interpolation=cv2.INTER_AREA))
    rows = [np.hstack(tiles[first : first + COLUMNS]) for first in range(0, stills, COLUMNS)]
    cv2.imwrite(str(path), np.vstack(rows))
    return path
