"""A few labelled frames of a recording, small enough to embed in a report."""

import io

from PIL import Image

from gazerange.reports.html import data_uri
from gazerange.reports.rendering import drawn_frames, spread_frames
from gazerange.runs.run import Run
from gazerange.times import NS_PER_S

PER_LABEL = 2
LONGEST_SIDE_PX = 720
UNASSIGNED_BY_THE_SCENE = ["no_object", "no_anchor", "outside_zones"]


def scene_pictures(run: Run, name: str) -> list[tuple[str, str]]:
    """Each picture's caption, and its `src` for an <img>."""
    table = run.frame_labels(name, "timestamp", "frame_index", "gaze_x", "final", "reason")
    telling = table[(table["final"] != "") | table["reason"].isin(UNASSIGNED_BY_THE_SCENE)]
    wanted = [index for _, frames in telling.groupby("final") for index in spread_frames(frames, PER_LABEL)]
    times_ns = table["timestamp"].to_numpy()
    pictures = []
    for label, image in drawn_frames(run, name, wanted):
        picture, jpeg = Image.fromarray(image), io.BytesIO()
        picture.thumbnail((LONGEST_SIDE_PX, LONGEST_SIDE_PX))
        picture.save(jpeg, "JPEG", quality=80)
        elapsed_s = (times_ns[label.frame_index] - times_ns[0]) / NS_PER_S
        pictures.append((f"{elapsed_s:.1f} s, {label.caption}", data_uri(jpeg.getvalue(), "image/jpeg")))
    return pictures
