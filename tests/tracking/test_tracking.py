import cv2
import numpy as np
import pandas as pd
import pytest
import skimage.data
from hypothesis import given
from hypothesis import strategies as st

from gazerange.outlines import trimmed_by_colour
from gazerange.tracking.crops import crop_around, tiles
from gazerange.tracking.glances import plan_glances
from gazerange.tracking.keyframes import plan_keyframes
from gazerange.tracking.motion import Motion, as_matrix, step_between
from support import frame_time

SIZE = (1600, 1200)


def motion_of(shifts):
    return Motion(np.ones(len(shifts), complex), np.array(shifts, complex))


def keyframes(shifts):
    frames = list(range(len(shifts)))
    plan = plan_keyframes(frames, frame_time(np.array(frames)), motion_of(shifts), SIZE)
    return sorted({sources[0].keyframe for sources in plan.values()})


def test_a_shift_and_a_turn_are_measured_and_a_cut_is_not():
    before = cv2.resize(skimage.data.camera(), (320, 240))
    turn, shift = np.exp(0.03j), 5 - 3j
    after = cv2.warpAffine(before, as_matrix(turn, shift), (320, 240), borderMode=cv2.BORDER_REFLECT)
    found_turn, found_shift = step_between(before, after)
    assert found_turn == pytest.approx(turn, abs=0.003)
    assert found_shift == pytest.approx(shift, abs=0.5)
    assert step_between(before, cv2.resize(skimage.data.gravel(), (320, 240))) is None


def test_carrying_composes_the_steps_both_ways():
    motion = Motion(np.array([np.nan, 1j, 2, np.nan]), np.array([np.nan, 10, 1j, np.nan]))
    assert motion.carry(1, 0, 2) == pytest.approx(20 + 3j)
    assert motion.carry(20 + 3j, 2, 0) == pytest.approx(1)
    assert np.isnan(motion.carry(1, 1, 3))


def test_keyframes_follow_the_head():
    assert keyframes([0] * 200) == [0, 91, 182]
    assert keyframes([0] * 10 + [np.nan] + [0] * 10) == [0, 10]
    assert keyframes([np.nan] * 20) == [0, 8, 16]
    nods = [0] + ([40j] * 10 + [-40j] * 10) * 4
    assert keyframes(nods) == [0, 8]


@given(st.integers(64, 2000), st.integers(64, 2000), st.floats(0, 0.999), st.floats(0, 0.999))
def test_crops_stay_inside_show_their_point_and_tile_the_picture(width, height, across, down):
    size, point = (width, height), (across * width, down * height)
    assert crop_around(point, size).shows(point, size)
    covered = np.zeros((height, width), bool)
    for crop in [crop_around(point, size), *tiles(size)]:
        assert crop.of(covered).shape == (crop.side, crop.side)
        crop.of(covered)[:] = True
    assert covered.all()


def test_a_glance_for_each_fixation_serves_the_frames_between_where_it_can():
    gaze = [(300, 300)] * 9 + [(330, 300), (800, 900)] + [(1300, 300)] * 40
    frames = pd.DataFrame(gaze, columns=["gaze_x", "gaze_y"], dtype=float)
    frames["fixation_id"] = pd.array([1] * 9 + [None] * 2 + [2] * 40, dtype="Int64")
    sights = plan_glances(frames, frame_time(np.arange(51)), motion_of([2] * 51), SIZE)
    assert sorted({sight.glance.frame_index for sight in sights.values()}) == [4, 10, 18, 31, 44]
    assert sights[9].glance.frame_index == 4
    assert sights[9].point_px == (320, 300)


def test_a_mask_that_spills_onto_another_colour_is_trimmed_back():
    image, mask = np.full((80, 80, 3), 200, np.uint8), np.zeros((80, 80), bool)
    image[25:55, 25:55] = (200, 0, 0)
    mask[22:58, 22:58] = True
    assert (trimmed_by_colour(mask, image, band_px=5) == (image[..., 1] == 0)).all()
    assert (trimmed_by_colour(image[..., 1] == 0, image, band_px=5) == (image[..., 1] == 0)).all()
