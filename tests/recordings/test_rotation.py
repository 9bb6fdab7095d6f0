from dataclasses import replace

import av
import numpy as np
import pytest

import gazerange
from gazerange.errors import InputError
from gazerange.quality.checks import inspect
from gazerange.recordings.discovery import open_recording

SIZE_PX, SPOT_PX = (96, 64), (20, 10)


def tagged(folder, anticlockwise_deg, hflip=False, gaze_px=SPOT_PX):
    """A black video with a white spot."""
    image = np.zeros((*SIZE_PX[::-1], 3), np.uint8)
    image[8:12, 18:22] = 255
    with av.open(str(folder / "scene.mp4"), "w") as container:
        stream = container.add_stream("libx264", rate=30, width=SIZE_PX[0], height=SIZE_PX[1])
        stream.set_display_rotation(anticlockwise_deg, hflip=hflip)
        for _ in range(5):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, format="rgb24")))
        container.mux(stream.encode())
    rows = [f"{index},{gaze_px[0]},{gaze_px[1]}" for index in range(5)]
    (folder / "gaze.csv").write_text("\n".join(["frame_index,x,y", *rows]))
    return open_recording(folder)


def first_gaze_px(recording):
    return tuple(recording.gaze[["x_px", "y_px"]].iloc[0])


@pytest.mark.parametrize(
    ("anticlockwise_deg", "hflip", "displayed_px"),
    [
        (0, False, (20, 10)),
        (90, False, (10, 76)),
        (180, False, (76, 54)),
        (270, False, (54, 20)),
        (0, True, (76, 10)),
        (90, True, (54, 76)),
    ],
)
def test_gaze_in_the_displayed_picture_lands_on_the_same_spot(
    tmp_path, anticlockwise_deg, hflip, displayed_px
):
    recording = tagged(tmp_path, anticlockwise_deg, hflip, displayed_px)
    assert first_gaze_px(recording.with_gaze_in("displayed")) == SPOT_PX
    assert first_gaze_px(recording.with_gaze_in("stored")) == displayed_px
    assert recording.video.frame(0)[SPOT_PX[::-1]].min() > 200


def test_normalised_gaze_is_a_fraction_of_the_displayed_picture(tmp_path):
    as_read_px = (10 / 64 * 96, 76 / 96 * 64)
    recording = replace(tagged(tmp_path, 90, gaze_px=as_read_px), format="tobii-g3")
    assert first_gaze_px(recording.with_gaze_in("displayed")) == pytest.approx(SPOT_PX)


def test_a_tag_is_mentioned_until_the_user_says_where_the_gaze_is(tmp_path):
    recording = tagged(tmp_path, 90)
    [warning] = inspect(recording.with_gaze_in("")).warnings
    assert "rotation tag" in warning and "270 degrees clockwise" in warning and "gaze_in" in warning
    assert inspect(recording.with_gaze_in("stored")).warnings == []
    assert inspect(recording.with_gaze_in("displayed").with_gaze_offset((1, 1))).warnings == []


def test_check_takes_gaze_in_from_the_users_table(tmp_path):
    (folder := tmp_path / "walk").mkdir()
    tagged(folder, 90, gaze_px=(10, 76))
    (table := tmp_path / "table.csv").write_text("recording,gaze_in\nwalk,Displayed\n")
    assert gazerange.check(folder).recordings["walk"].quality.outside_samples == 5
    result = gazerange.check(folder, recordings=table).recordings["walk"]
    assert (result.quality.outside_samples, result.warnings) == (0, [])


@pytest.mark.parametrize(
    ("anticlockwise_deg", "gaze_in", "cause"),
    [(45, "displayed", "multiple of 90"), (90, "shown", "stored or displayed")],
)
def test_what_cannot_be_mapped_is_refused(tmp_path, anticlockwise_deg, gaze_in, cause):
    with pytest.raises(InputError, match=cause):
        tagged(tmp_path, anticlockwise_deg).with_gaze_in(gaze_in)
