import cv2
import numpy as np
import pytest
import skimage.data

from gazerange.tracking.keyframes import plan_keyframes
from gazerange.tracking.motion import Motion, as_matrix, step_between
from gazerange.tracking.reuse import GazeSample, plan_passes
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


def test_keyframes_follow_the_head():
    assert keyframes([0] * 200) == [0, 91, 182]
    assert keyframes([0] * 10 + [np.nan] + [0] * 10) == [0, 10]
    assert keyframes([np.nan] * 20) == [0, 8, 16]
    nods = [0] + ([40j] * 10 + [-40j] * 10) * 4
    assert keyframes(nods) == [0, 8]


def test_a_pass_is_reused_while_the_view_holds_and_not_once_the_place_has_changed():
    wide = cv2.resize(skimage.data.camera(), (340, 240))
    first, panned = wide[:, :320].copy(), wide[:, 20:].copy()
    covered = panned.copy()
    covered[100:140, 140:180] = 255
    greys = dict(enumerate([first, panned, covered, cv2.resize(skimage.data.gravel(), (320, 240)), first]))
    samples = [GazeSample(index, (800, 600), True) for index in (0, 10, 20, 30, 149)]
    places = plan_passes(samples, greys, SIZE)
    assert [places[row][0] for row in range(5)] == [0, 0, 2, 3, 4]
    assert places[1][1] == pytest.approx((900, 600), abs=6)
