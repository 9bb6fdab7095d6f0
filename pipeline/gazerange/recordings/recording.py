"""The one type that every tracker's recording is read into."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from gazerange.arrays import Ints
from gazerange.camera import Camera
from gazerange.errors import InputError
from gazerange.recordings.video import Video


@dataclass(frozen=True, eq=False)
class Recording:
    """Times are int64 nanoseconds on one clock, and every table is sorted by time.

    Pixels are those of the distorted scene video, from its top-left corner.
    """

    path: Path
    format: str
    frame_times_ns: Ints  # one for each frame of the video; empty if only an absent video had them
    video: Video | None  # None in an export without scene video
    gaze: pd.DataFrame  # timestamp_ns, x_px, y_px (NaN where lost), worn, blink
    fixations: pd.DataFrame | None  # fixation_id, start_ns, end_ns; None if the tracker gives none
    events: pd.DataFrame  # timestamp_ns, name
    camera: Camera | None
    wearer: str | None
    files: tuple[Path, ...]  # every file that can shape a label, the video included
    # timestamp_ns, then for each eye: {left,right}_pupil_mm, _centre_{x,y,z}_mm and _axis_{x,y,z}
    # (optical axis), in the scene camera's frame: x right, y down, z forward
    read_eye_states: Callable[[], pd.DataFrame | None] = lambda: None
    # timestamp_ns, gyro_{x,y,z}_deg_s, in the scene camera's frame
    read_imu: Callable[[], pd.DataFrame | None] = lambda: None
    usual_size_px: tuple[int, int] | None = None  # of this tracker's video

    @property
    def size_px(self) -> tuple[int, int] | None:
        """Width and height of the picture that the gaze is in, which may be known without the video."""
        return self.video.size_px if self.video else self.usual_size_px

    def with_gaze_offset(self, offset_px: tuple[float, float]) -> "Recording":
        """With the gaze moved right and down."""
        x_px, y_px = self.gaze["x_px"] + offset_px[0], self.gaze["y_px"] + offset_px[1]
        return replace(self, gaze=self.gaze.assign(x_px=x_px, y_px=y_px))

    def require_video(self) -> Video:
        if self.video is None:
            raise InputError(f"{self.path}: no scene video (.mp4). Export the recording with its video.")
        return self.video
