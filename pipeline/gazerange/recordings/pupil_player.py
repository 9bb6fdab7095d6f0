"""The gaze, fixations and events of a Pupil Core recording, which Pupil Player's exports may also hold.

Only an export has gaze from a calibration that was made afterwards, but it may be trimmed. So each moment
takes its gaze from the newest export that holds it, and failing that from the recording itself.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgpack
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gazerange.arrays import Bools, Ints
from gazerange.errors import InputError
from gazerange.recordings import streams
from gazerange.recordings.folder import Folder
from gazerange.tables import Column, read_table
from gazerange.times import NS_PER_MS, NS_PER_S

MIN_CONFIDENCE = 0.6
GAZE_NAME = "gaze_positions.csv"
GAZE = {
    "timestamp": Column(["gaze_timestamp", "world_timestamp", "timestamp"], "time"),
    "confidence": Column(["confidence"], "number"),
    "x": Column(["norm_pos_x"], "number"),
    "y": Column(["norm_pos_y"], "number"),
}
START = {"start": Column(["start_timestamp"], "time")}
FIXATIONS = START | {"id": Column(["id"], "integer"), "duration_ms": Column(["duration"], "time")}
BLINKS = START | {"end": Column(["end_timestamp"], "time")}
ANNOTATIONS = {"timestamp": Column(["timestamp"], "time"), "label": Column(["label"], "text")}
FRAME_MARGIN_NS = 20 * NS_PER_MS  # a whole export's gaze may start just after the first frame
ROUNDING_NS = NS_PER_MS  # a table may give a time with fewer digits than the recording does

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class GazeSource:
    """An export, or the recording's own gaze."""

    folder: Folder
    path: Path
    gaze: pd.DataFrame

    def holds(self, times_ns: ArrayLike, margin_ns: int) -> Bools:
        first_ns, last_ns = self.gaze["timestamp_ns"].iloc[[0, -1]]
        return streams.during(times_ns, [first_ns - margin_ns], [last_ns + margin_ns])


def gaze_paths(folder: Folder) -> list[Path]:
    """Newest first."""
    exports = sorted(folder.path.glob(f"exports/*/{GAZE_NAME}"), reverse=True)
    return [*folder.matching(GAZE_NAME), *exports, *folder.matching("gaze.pldata")]


def read_sources(paths: Sequence[Path], frames_ns: Ints, size_px: tuple[int, int]) -> list[GazeSource]:
    """No more of them than are needed to give gaze to every frame that can have it."""
    sources: list[GazeSource] = []
    for path in paths:
        if (gaze := _read_gaze(path, size_px)) is None:
            continue
        source = GazeSource(Folder.at(path.parent), path, gaze)
        if not sources or source.holds(frames_ns, 0).any():
            sources.append(source)
            frames_ns = frames_ns[~source.holds(frames_ns, FRAME_MARGIN_NS)]
        if not len(frames_ns):
            break
    if not sources:
        raise InputError(f"{paths[0]}: has no gaze samples. Calibrate and export in Pupil Player.")
    return sources


def joined_gaze(sources: Sequence[GazeSource]) -> tuple[pd.DataFrame, int, list[Path]]:
    """The gaze with its blinks marked, the number of blinks, and the files that they come from."""
    parts = []
    for position, source in enumerate(sources):
        part = source.gaze
        for newer in sources[:position]:
            part = part[~newer.holds(part["timestamp_ns"], ROUNDING_NS)]
        parts.append(part)
    gaze = streams.in_time_order(pd.concat(parts))
    if len(sources) > 1:
        first_s, last_s = sources[0].gaze["timestamp_ns"].iloc[[0, -1]] / NS_PER_S
        older = " and ".join(str(source.path) for source in sources[1:])
        log.warning(
            "%s holds only %.1f to %.1f s, so the rest of the gaze comes from %s. If you have calibrated "
            "again since, export the whole recording.",
            *(sources[0].path, first_s, last_s, older),
        )
    blink_paths = [path for source in sources for path in source.folder.matching("blinks.csv")]
    spans_ns = np.empty((0, 2), dtype=np.int64)
    for path in blink_paths:
        listed_ns = streams.to_ns(read_table(path, BLINKS)[list(BLINKS)], path)
        gaze["blink"] |= streams.during(gaze["timestamp_ns"], *listed_ns.T)
        # Exports that overlap list the same blink.
        is_repeat = streams.during(listed_ns.mean(axis=1).astype(np.int64), *spans_ns.T)
        spans_ns = np.vstack([spans_ns, listed_ns[~is_repeat]])
    return gaze, len(spans_ns), [*(source.path for source in sources), *blink_paths]


def read_fixations(sources: Sequence[GazeSource], frames_ns: Ints) -> tuple[pd.DataFrame | None, list[Path]]:
    """Only those of a source that spans the others: a trimmed export's would leave the rest with none."""
    oldest = sources[-1]
    path = oldest.folder.find("fixations.csv")
    spanned = oldest.holds(frames_ns, FRAME_MARGIN_NS)
    if path is None or any((newer.holds(frames_ns, 0) & ~spanned).any() for newer in sources[:-1]):
        return None, []
    table = read_table(path, FIXATIONS)
    starts_ns = streams.to_ns(table["start"], path)
    ends_ns = starts_ns + streams.to_ns(table["duration_ms"], path, NS_PER_MS)
    return streams.fixation_table(path, table["id"], starts_ns, ends_ns), [path]


def read_events(folder: Folder, sources: Sequence[GazeSource]) -> tuple[pd.DataFrame, list[Path]]:
    """Player's own list if it has one, which includes Capture's. Else as the gaze: the newest that holds."""
    annotated = [source for source in sources if source.folder.find("annotations.csv")]
    exported = [source.folder.require("annotations.csv") for source in annotated]
    player_path = folder.find("annotation_player.pldata")
    if player_path and len(events := _read_annotations(player_path)):
        if exported and len(lacking := _not_among(_read_annotations(exported[0]), events)):
            log.warning(
                "%s has events that are left out, such as '%s', because %s lacks them. To use the export's "
                "events instead, move that file out.",
                *(exported[0], lacking["name"].iloc[0], player_path.name),
            )
        return events, [player_path]
    events, paths = streams.event_table(), exported + folder.matching("annotation.pldata")
    for position, path in enumerate(paths):
        older = _not_among(_read_annotations(path), events)
        for newer in annotated[:position]:
            older = older[~newer.holds(older["timestamp_ns"], 0)]
        events = streams.joined_events(events, older)
    return events, paths


def read_pldata(path: Path, keys: Sequence[str], optional: Sequence[str] = ()) -> pd.DataFrame:
    """A run of (topic, packed record) pairs. An optional key that a record lacks gives None."""
    try:
        with path.open("rb") as file:
            pairs = msgpack.Unpacker(file, use_list=False)
            records = (msgpack.unpackb(packed, strict_map_key=False) for _, packed in pairs)
            rows = [[*(record[key] for key in keys), *map(record.get, optional)] for record in records]
        return pd.DataFrame(rows, columns=[*keys, *optional])
    except (AttributeError, KeyError, TypeError, ValueError, msgpack.UnpackException):
        raise InputError(f"{path}: corrupt. Copy it again, or export from Pupil Player.") from None


def _read_gaze(path: Path, size_px: tuple[int, int]) -> pd.DataFrame | None:
    if path.suffix == ".pldata":
        gaze = read_pldata(path, ["timestamp", "confidence", "norm_pos"])
        gaze["x"], gaze["y"] = np.reshape(gaze["norm_pos"].tolist(), (-1, 2)).T
    else:
        gaze = read_table(path, GAZE)
    if gaze.empty:
        return None
    x_px = gaze["x"].where(gaze["confidence"] >= MIN_CONFIDENCE) * size_px[0]
    y_px = (1 - gaze["y"]) * size_px[1]  # the origin is at the bottom left
    return streams.gaze_table(path, streams.to_ns(gaze["timestamp"], path), x_px, y_px)


def _read_annotations(path: Path) -> pd.DataFrame:
    is_table = path.suffix != ".pldata"
    table = read_table(path, ANNOTATIONS) if is_table else read_pldata(path, list(ANNOTATIONS))
    return streams.event_table(streams.to_ns(table["timestamp"], path), table["label"])


def _not_among(events: pd.DataFrame, others: pd.DataFrame) -> pd.DataFrame:
    matches = pd.merge_asof(
        events, others.assign(found=1), "timestamp_ns", by="name", tolerance=ROUNDING_NS, direction="nearest"
    )
    return events[matches["found"].isna()]
