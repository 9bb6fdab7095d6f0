"""The one type that every tracker's recording is read into."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from gazerange.arrays import Ints
from gazerange.camera import Camera
from gazerange.errors import InputError
from gazerange.recordings.video import Video

GAZE_IN = ("stored", "displayed")
# Their files give gaze as fractions of the picture, which the readers scale by its stored size.
FORMATS_WITH_NORMALISED_GAZE = ("pupil-core", "pupil-player", "tobii-g3")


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
    blink_count: int | None = None  # the tracker's own, as adjacent blinks look like one in `gaze`
    gaze_in: str = ""  # the picture that the user says the tracker's gaze was in, where the video is tagged

    @property
    def size_px(self) -> tuple[int, int] | None:
        """Width and height of the picture that the gaze is in, which may be known without the video."""
        return self.video.size_px if self.video else self.usual_size_px

    def with_gaze_in(self, gaze_in: str) -> "Recording":
        """With the gaze in the stored picture, given that it was in the "stored" or the "displayed" one.

        The two differ where the video has a rotation tag. "" states neither, and is taken as stored.
        """
        if gaze_in not in ("", *GAZE_IN):
            raise InputError(f"{self.path}: gaze_in is '{gaze_in}'. It can be {' or '.join(GAZE_IN)}.")
        if gaze_in != "displayed" or self.video is None:
            return replace(self, gaze_in=gaze_in)
        rotation, size_px = self.video.rotations[0], self.video.size_px
        if rotation.clockwise_deg % 90 or len(set(self.video.rotations)) > 1:
            raise InputError(
                f"{self.path}: gaze_in = displayed needs the whole video to be turned by one multiple of "
                "90 degrees. Give the gaze in the pixels of the stored picture."
            )
        points_px = self.gaze[["x_px", "y_px"]].to_numpy()
        if self.format in FORMATS_WITH_NORMALISED_GAZE:
            points_px = points_px / size_px * rotation.displayed_size_px(size_px)
        x_px, y_px = rotation.to_stored_px(points_px, size_px).T
        return replace(self, gaze=self.gaze.assign(x_px=x_px, y_px=y_px), gaze_in=gaze_in)

    def with_gaze_offset(self, offset_px: tuple[float, float]) -> "Recording":
        """With the gaze moved right and down."""
        x_px, y_px = self.gaze["x_px"] + offset_px[0], self.gaze["y_px"] + offset_px[1]
        return replace(self, gaze=self.gaze.assign(x_px=x_px, y_px=y_px))

    def require_video(self) -> Video:
        if self.video is None:
            raise InputError(f"{self.path}: no scene video (.mp4). Export the recording with its video.")
        return self.video
