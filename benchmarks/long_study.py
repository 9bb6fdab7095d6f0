"""A study of many long recordings, made in seconds by repeating a short one."""

import shutil
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import pandas as pd

from gazerange.recordings.cloud_writer import VIDEO_NAME, write_cloud_tables
from gazerange.recordings.discovery import open_recording
from gazerange.times import NS_PER_S


def long_study(short: Path, repeats: int, recordings: int, folder: Path) -> Path:
    """The recordings' files are links, to save disk, but each is opened, hashed and decoded by itself."""
    first = _repeated(short, repeats, folder / "p00")
    for number in range(1, recordings):
        shutil.copytree(
            first, folder / f"p{number:02}", copy_function=lambda old, new: Path(new).hardlink_to(old)
        )
    return folder


def _repeated(short: Path, repeats: int, folder: Path) -> Path:
    recording = open_recording(short)
    assert recording.fixations is not None
    ends_ns = (
        recording.frame_times_ns[-1],
        recording.gaze["timestamp_ns"].max(),
        recording.fixations["end_ns"].max(),
    )
    period_s = float(max(ends_ns) - recording.frame_times_ns[0]) / NS_PER_S + 0.03
    shifts_ns = [round(repeat * period_s * NS_PER_S) for repeat in range(repeats)]

    def tiled(table: pd.DataFrame, *times: str) -> pd.DataFrame:
        parts = (table.assign(**{name: table[name] + shift for name in times}) for shift in shifts_ns)
        return pd.concat(parts, ignore_index=True)

    fixations = tiled(recording.fixations, "start_ns", "end_ns")
    longer = replace(
        recording,
        frame_times_ns=np.add.outer(shifts_ns, recording.frame_times_ns).ravel(),
        gaze=tiled(recording.gaze, "timestamp_ns"),
        fixations=fixations.assign(fixation_id=fixations.index + 1),
        events=recording.events[recording.events["name"] == "recording.begin"],
        read_eye_states=lambda: None,
        read_imu=lambda: None,
    )
    write_cloud_tables(folder, longer)
    _repeat_video(short / VIDEO_NAME, repeats, period_s, folder / VIDEO_NAME)
    return folder


def _repeat_video(source: Path, repeats: int, period_s: float, target: Path) -> None:
    with av.open(source) as template, av.open(target, "w") as output:
        stream = output.add_stream_from_template(template.streams.video[0])
        for repeat in range(repeats):
            with av.open(source) as container:
                for packet in container.demux(video=0):
                    if packet.pts is not None and packet.dts is not None and packet.time_base:
                        shift = round(repeat * period_s / packet.time_base)
                        packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
                        output.mux(packet)
