"""What Pupil Player and Neon Player add to a recording."""

import json
import shutil
import uuid

import numpy as np
import pytest

from gazerange.errors import InputError
from gazerange.recordings.discovery import open_recording
from recordings.layouts import TIMES_S, X_PX, csv_text, edit, gaze_by_frame, write_pldata
from support import START_NS, frame_time

BLINKS = "start_timestamp,end_timestamp\n-0.91,-0.85\n"  # frames 3 and 4
FIXATIONS = "id,start_timestamp,duration\n7,-0.6,200\n"


@pytest.fixture
def core(make):
    return make("pupil-core")


def export(core, name, frames, x_px, **tables):
    (folder := core / "exports" / name).mkdir(parents=True)
    header = "gaze_timestamp,confidence,norm_pos_x,norm_pos_y"
    (folder / "gaze_positions.csv").write_text(csv_text(header, TIMES_S[frames] - 1, 1, x_px / 320, 1))
    for table, text in tables.items():
        (folder / f"{table}.csv").write_text(text)
    return folder


def events_of(recording):
    return list(recording.events.itertuples(index=False, name=None))


def test_a_trimmed_export_replaces_only_its_own_stretch(core, caplog):
    whole = export(core, "000", slice(40), 32, blinks=BLINKS, fixations=FIXATIONS)
    trimmed = export(core, "001", slice(10, 20), 160, fixations=FIXATIONS.replace("7", "1"))
    export(core, "002", slice(0), 0)
    recording = open_recording(core)
    assert gaze_by_frame(recording)[:, 0].tolist() == [32] * 10 + [160] * 10 + [32] * 20
    assert np.flatnonzero(recording.gaze["blink"]).tolist() == [3, 4]
    assert recording.fixations["fixation_id"].tolist() == [7]
    assert {*whole.iterdir(), trimmed / "gaze_positions.csv"} <= set(recording.files)
    assert str(whole) in caplog.text and str(trimmed) in caplog.text


def test_the_recordings_own_gaze_and_events_complete_a_trimmed_export(core):
    annotations = "timestamp,label\n-0.2,task.end\n"
    export(core, "000", slice(20, 30), 160, fixations=FIXATIONS, annotations=annotations)
    recording = open_recording(core)
    assert gaze_by_frame(recording)[:, 0] == pytest.approx([*X_PX[:20], *[160] * 10, *X_PX[30:]])
    assert recording.fixations is None  # so they are detected in the whole of it
    assert events_of(recording) == [(-500_000_000, "task.start"), (-200_000_000, "task.end")]


def test_a_whole_export_stands_alone(core, caplog):
    export(core, "000", slice(40), 160, annotations="timestamp,label\n-0.4,task.start\n")
    (core / "gaze.pldata").write_bytes(b"\xc1")
    assert events_of(open_recording(core)) == [(-400_000_000, "task.start")]
    assert not caplog.text


def test_pupil_players_annotations_are_read_whether_exported_or_not(core, caplog):
    path = core / "annotation_player.pldata"
    write_pldata(path, [])
    assert events_of(open_recording(core)) == [(-500_000_000, "task.start")]
    write_pldata(path, [{"timestamp": -2 / 3, "label": "task.start"}, {"timestamp": 0, "label": "task.end"}])
    export(core, "000", slice(40), 160, annotations="timestamp,label\n-0.666667,task.start\n")
    recording = open_recording(core)
    assert events_of(recording) == [(-666_666_667, "task.start"), (0, "task.end")]
    assert path in recording.files and not caplog.text
    export(core, "001", slice(40), 160, annotations="timestamp,label\n-0.1,typed in\n")
    open_recording(core)
    assert "left out, such as 'typed in'" in caplog.text


def test_an_old_neon_player_export_has_its_events_in_annotations(cloud):
    (cloud / "gaze.csv").rename(cloud / "gaze_positions.csv")
    (cloud / "events.csv").unlink()
    path = cloud / "annotations.csv"
    path.write_text(f"index,timestamp [ns],label,duration [ms]\n5,{frame_time(5)},task.start,0.0\n")
    recording = open_recording(cloud)
    assert events_of(recording) == [(frame_time(5), "task.start")] and path in recording.files


def write_json(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))
    return path


def write_settings(folder, **plugin_states):
    return write_json(folder / ".neon_player" / "settings.json", {"plugin_states": plugin_states})


def test_events_added_in_an_old_neon_player_count_from_the_start(parts):
    write_json(parts / "info.json", {"start_time": START_NS})
    (parts / "neon_player").mkdir()
    records = [
        {"timestamp": 0, "label": "recording.begin"},
        {"timestamp": 1.5, "label": "task.start", "added_in_player": True},
    ]
    write_pldata(parts / "neon_player" / "annotation_player.pldata", records)
    assert events_of(open_recording(parts)) == [(START_NS + 1_500_000_000, "task.start")]


def test_neon_players_events_replace_the_phones(parts):
    (parts / "event.txt").write_text("deleted in Player\n")
    np.array([START_NS]).tofile(parts / "event.time")
    uid = str(uuid.uuid4())
    listed = {"recording.begin": [START_NS], uid: [START_NS + 7]}
    path = write_json(parts / ".neon_player/cache/EventsPlugin/events.json", listed)
    with pytest.raises(InputError, match=r"events\.json: the name of an event is not in"):
        open_recording(parts)
    settings = write_settings(parts, EventsPlugin={"event_types": [{"uid": uid, "name": "task.start"}]})
    recording = open_recording(parts)
    assert events_of(recording) == [(START_NS, "recording.begin"), (START_NS + 7, "task.start")]
    assert {path, settings} <= set(recording.files)


def test_neon_players_offset_moves_native_gaze(parts):
    settings = write_settings(parts, GazeDataPlugin={"offset_x": 0.25, "offset_y": -0.5})
    recording = open_recording(parts)
    assert gaze_by_frame(recording)[0].tolist() == [1 + 16, 1 - 24] and settings in recording.files


@pytest.mark.parametrize("state", [[], {"offset_x": "left"}, {"offset_y": None}])
def test_strange_neon_player_settings_are_named(parts, state):
    write_settings(parts, GazeDataPlugin=state)
    with pytest.raises(InputError, match=r"settings\.json: not as Neon Player writes it"):
        open_recording(parts)


@pytest.mark.parametrize(
    ("shift_px", "app_version", "offset_px"),
    [
        ([32, -12], "2.9.31-prod", [32, -12]),
        ([0, 0], "2.9.31-prod", [0, 0]),
        # The phone's own offset of 27 px down leaves an older app's fixations 54 px too high.
        ([0, -54], "2.9.18-prod", [0, 0]),
        ([32, -66], "2.9.18-prod", [32, -12]),
        ([0, 0], "2.9.18-prod", [0, 0]),
    ],
)
def test_an_exports_offset_is_taken_from_its_fixations(cloud, shift_px, app_version, offset_px):
    points = gaze_by_frame(open_recording(cloud))
    x_px, y_px = (np.array([points[:10].mean(axis=0), points[12:].mean(axis=0)]) + shift_px).T
    edit(cloud / "fixations.csv", lambda t: t.assign(**{"fixation x [px]": x_px, "fixation y [px]": y_px}))
    write_json(cloud / "info.json", {"app_version": app_version, "gaze_offset": [5, 27]})
    assert gaze_by_frame(open_recording(cloud)).tolist() == points.tolist()  # Cloud's gaze is never moved
    (cloud / "export_info.csv").write_text("key,value\n")
    assert gaze_by_frame(open_recording(cloud)) == pytest.approx(points + offset_px)


def test_an_export_that_may_lack_the_offset_is_refused(parts, original):
    folder = shutil.copytree(original, parts / "2026-05-01_10-00-00_export")
    (folder / "export_info.csv").write_text("key,value\n")
    (folder / "fixations.csv").unlink()
    open_recording(folder)
    write_settings(parts, GazeDataPlugin={"offset_x": 0.1})
    with pytest.raises(
        InputError, match=r"a gaze offset was set in Neon Player.* the recording's own folder"
    ):
        open_recording(folder)


def test_a_shift_that_is_not_players_offset_is_not_applied(parts, original):
    folder = shutil.copytree(original, parts / "2026-05-01_10-00-00_export")
    recording = open_recording(folder)
    points = gaze_by_frame(recording)
    x_px, y_px = np.array([points[:10].mean(axis=0), points[12:].mean(axis=0)]).T
    edit(
        folder / "fixations.csv",
        lambda t: t.assign(**{"fixation x [px]": x_px + 32, "fixation y [px]": y_px}),
    )
    (folder / "export_info.csv").write_text("key,value\n")
    write_settings(parts, GazeDataPlugin={"offset_x": 32 / recording.size_px[0]})
    assert gaze_by_frame(open_recording(folder))[0, 0] == pytest.approx(points[0, 0] + 32)
    write_settings(parts, GazeDataPlugin={"offset_x": 0})
    with pytest.raises(InputError, match=r"32 px right .* not the offset set in Neon Player"):
        open_recording(folder)


def test_adjacent_blinks_count_apart_and_once(core):
    blinks = BLINKS + "-0.84,-0.79\n"
    export(core, "000", slice(40), 32, blinks=blinks)
    export(core, "001", slice(20), 32, blinks=blinks)
    assert open_recording(core).blink_count == 2
