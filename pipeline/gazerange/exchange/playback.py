"""When a video player shows each frame. ELAN and BORIS go by that, and not by the tracker's clock."""

from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
import pandas as pd

from gazerange.arrays import Ints
from gazerange.exchange.intervals import intervals_of
from gazerange.recordings.video import Video
from gazerange.recordings.video_index import open_video
from gazerange.runs.run import Run
from gazerange.times import NS_PER_MS, NS_PER_S, frame_stops_ns


@dataclass(frozen=True)
class Playback:
    starts_ms: Ints  # by frame
    stops_ms: Ints
    lengths_s: dict[Path, float]  # of the video's files, which play end to end; empty without video

    @classmethod
    def of(cls, run: Run, name: str) -> "Playback":
        recording = run.open_recording(name)
        run.check_frames(name, recording)
        parts_ns = []
        lengths_s: dict[Path, float] = {}
        for path in recording.video.paths if recording.video else ():
            times_ns, length_s = _times_in_file(path)
            parts_ns.append(times_ns + round(sum(lengths_s.values()) * NS_PER_S))
            lengths_s[path] = length_s
        clock_ns = recording.frame_times_ns
        starts_ns = np.concatenate(parts_ns) if parts_ns else clock_ns - clock_ns[0]
        starts_ms, stops_ms = _to_ms(starts_ns), _to_ms(frame_stops_ns(starts_ns))
        # BORIS drops an event that lies past the end of the file.
        if starts_ms[-1] < (end_ms := int(sum(lengths_s.values()) * 1000)):
            stops_ms[-1] = min(stops_ms[-1], end_ms)
        return cls(starts_ms, stops_ms, lengths_s)

    def intervals_ms(self, values: pd.Series) -> pd.DataFrame:
        return intervals_of(values, self.starts_ms, self.stops_ms)


def _times_in_file(path: Path) -> tuple[Ints, float]:
    """Players count from the start of the file, where its sound may begin before its pictures."""
    times_ns = Video((path,)).own_times_ns()
    with open_video(path) as (container, _):
        times_ns -= (container.start_time or 0) * (NS_PER_S // av.time_base)
        stated_s = (container.duration or 0) / av.time_base
    return times_ns, stated_s or frame_stops_ns(times_ns)[-1] / NS_PER_S


def _to_ms(times_ns: Ints) -> Ints:
    return (times_ns + NS_PER_MS // 2) // NS_PER_MS
