"""What a user adds to a Neon recording in Neon Player: events, and an offset to the gaze."""

import logging
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gazerange.arrays import Floats
from gazerange.errors import InputError
from gazerange.recordings import streams
from gazerange.recordings.folder import read_json
from gazerange.recordings.pupil_player import read_pldata
from gazerange.recordings.recording import Recording
from gazerange.tables import Column, read_table
from gazerange.times import NO_MATCH, containing_interval

# Version 6 keeps these inside the native recording, and the workspace's in the folder above it.
SETTINGS = Path(".neon_player/settings.json")
WORKSPACE_SETTINGS = Path(".neon_player/workspace-settings.json")
EVENTS = Path(".neon_player/cache/EventsPlugin/events.json")
OLD_EVENTS = Path("neon_player/annotation_player.pldata")  # before version 6
UUID = r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
POSITIONS = {axis: Column([f"fixation {axis} [px]"], "number", required=False) for axis in "xy"}
FIXATION_ID = {"fixation_id": Column(["fixation id"], "integer")}
# Without an offset, a fixation's position is within about a pixel of its gaze's mean.
MAX_NOISE_PX = 2
FIRST_APP_WITH_OFFSET_IN_FIXATIONS = (2, 9, 31)

log = logging.getLogger(__name__)


def with_additions(native: Recording) -> Recording:
    """A native recording with the events and the gaze offset that Player shows for it."""
    if (native.path / EVENTS).is_file():
        native = _with_events(native)
    elif (native.path / OLD_EVENTS).is_file():
        native = _with_old_events(native)
    offset = _offset_setting(native.path / SETTINGS)
    if not offset.any():
        return native
    native = _with_files(native, native.path / SETTINGS)
    return _moved(native, offset * np.array(native.size_px), native.path / SETTINGS)


def with_exported_offset(export: Recording, fixations_path: Path | None, info_path: Path | None) -> Recording:
    """Player 6.0.13 puts its offset into fixations.csv and not gaze.csv; later code puts it into both."""
    shifts_px = _fixation_shifts_px(export, fixations_path) if fixations_path else np.empty((0, 2))
    recording_folder = export.path.resolve().parent
    if fixations_path is None or not len(shifts_px):
        if _offset_setting(recording_folder / SETTINGS).any():
            raise InputError(
                f"{export.path}: a gaze offset was set in Neon Player, and without fixations nothing shows "
                f"whether this export's gaze has it. Give the recording's own folder, {recording_folder}."
            )
        return export
    offset_px = np.median(shifts_px, axis=0)
    if (np.median(abs(shifts_px - offset_px), axis=0) > MAX_NOISE_PX).any():
        return export  # an offset would shift every fixation alike
    if abs(offset_px[1]) > MAX_NOISE_PX:
        offset_px[1] -= _fixation_error_y_px(info_path)
        export = _with_files(export, *filter(None, [info_path]))
    if abs(offset_px).max() <= MAX_NOISE_PX:
        return export
    # An offset that was edited in Cloud is in the gaze, and may be missing from the phone's fixations.
    if (recording_folder / SETTINGS).is_file():
        set_px = _offset_setting(recording_folder / SETTINGS) * np.array(export.size_px)
        if abs(offset_px - set_px).max() > MAX_NOISE_PX:
            raise InputError(
                f"{export.path}: its fixations lie {offset_px[0]:.0f} px right and {offset_px[1]:.0f} px "
                "down from its gaze, which is not the offset set in Neon Player, so either could be right. "
                f"Give the recording's own folder, {recording_folder}."
            )
    return _moved(export, offset_px, fixations_path)


def _with_files(recording: Recording, *paths: Path) -> Recording:
    return replace(recording, files=tuple(dict.fromkeys((*recording.files, *paths))))


def _moved(recording: Recording, offset_px: Floats, source: Path) -> Recording:
    log.warning(
        "%s: the gaze is moved by the offset set in Neon Player, %.0f px right and %.0f px down.",
        *(source, *offset_px),
    )
    return recording.with_gaze_offset((float(offset_px[0]), float(offset_px[1])))


def _unreadable(path: Path) -> InputError:
    return InputError(
        f"{path}: not as Neon Player writes it. Open the recording in Neon Player and close it again, "
        "or move this file out to do without what was added there."
    )


def _plugin_state(path: Path, plugin: str) -> Any:
    return read_json(path).get("plugin_states", {}).get(plugin, {}) if path.is_file() else {}


def _offset_setting(path: Path) -> Floats:
    """As fractions of the picture's width and height."""
    try:
        state = _plugin_state(path, "GazeDataPlugin")
        return np.array([float(state.get(f"offset_{axis}", 0)) for axis in "xy"])
    except (AttributeError, TypeError, ValueError):
        raise _unreadable(path) from None


def _with_events(native: Recording) -> Recording:
    """Player's list replaces the phone's, since events can be deleted and renamed there too."""
    path = native.path / EVENTS
    settings_paths = [native.path.resolve().parent / WORKSPACE_SETTINGS, native.path / SETTINGS]
    try:
        names = {
            kind["uid"]: kind["name"]
            for settings_path in settings_paths
            for kind in _plugin_state(settings_path, "EventsPlugin").get("event_types", [])
        }
        times_ns, event_names = [], []
        for uid, listed_ns in read_json(path).items():
            if listed_ns and uid not in names and re.fullmatch(UUID, uid):
                raise InputError(
                    f"{path}: the name of an event is not in {SETTINGS}. Copy the recording's whole folder, "
                    "or move this file out to do without the events from Neon Player."
                )
            times_ns += listed_ns
            event_names += [names.get(uid, uid)] * len(listed_ns)
        events = streams.event_table(times_ns, event_names)
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError):
        raise _unreadable(path) from None
    return _with_files(replace(native, events=events), path, *filter(Path.is_file, settings_paths))


def _with_old_events(native: Recording) -> Recording:
    """Their times are seconds from the recording's start."""
    path, info_path = native.path / OLD_EVENTS, native.path / "info.json"
    table = read_pldata(path, ["timestamp", "label"], optional=["added_in_player"])
    added = table[table["added_in_player"].astype(bool)]
    if added.empty:
        return native
    if not isinstance(start_ns := read_json(info_path).get("start_time"), int):
        raise InputError(f"{info_path}: has no start_time, which the events in {OLD_EVENTS} count from.")
    events = streams.event_table(start_ns + streams.to_ns(added["timestamp"], path), added["label"])
    return _with_files(replace(native, events=streams.joined_events(native.events, events)), path, info_path)


def _fixation_shifts_px(export: Recording, path: Path) -> Floats:
    """For each fixation, its listed position less the mean of its gaze."""
    listed = read_table(path, FIXATION_ID | POSITIONS)
    if export.fixations is None or not {"x", "y"} <= set(listed):
        return np.empty((0, 2))
    gaze = export.gaze
    first_ns, last_ns = gaze["timestamp_ns"].iloc[[0, -1]]
    # A trimmed export lists the fixations at its ends without all of their gaze.
    is_whole = (export.fixations["start_ns"] >= first_ns) & (export.fixations["end_ns"] <= last_ns)
    fixations = export.fixations[is_whole]
    rows = containing_interval(gaze["timestamp_ns"], fixations["start_ns"], fixations["end_ns"])
    ids = fixations["fixation_id"].to_numpy()[rows[rows != NO_MATCH]]
    means_px = gaze.loc[rows != NO_MATCH, ["x_px", "y_px"]].groupby(ids).mean()
    both = pd.merge(listed, means_px, left_on="fixation_id", right_index=True).dropna()
    return both[["x", "y"]].to_numpy() - both[["x_px", "y_px"]].to_numpy()


def _fixation_error_y_px(info_path: Path | None) -> float:
    """For older apps, Pupil Labs' library moves fixations by the phone's own y offset the wrong way."""
    info = read_json(info_path)
    app_version = tuple(int(part) for part in re.findall(r"\d+", str(info.get("app_version", "")))[:3])
    match info.get("gaze_offset"):
        case [_, int() | float() as y_px] if () < app_version < FIRST_APP_WITH_OFFSET_IN_FIXATIONS:
            return -2 * y_px
    return 0
