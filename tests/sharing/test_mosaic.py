import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gazerange.detections import Detection
from gazerange.sharing.mosaic import boxes_to_cover, cover

NOISE = np.random.default_rng(0).integers(0, 256, (240, 320, 3), np.uint8)


def test_a_box_is_padded_and_held_five_frames_either_side():
    found = [[Detection("face", 0.5, (100, 100, 200, 120))] if index == 7 else [] for index in range(20)]
    assert [index for index in range(20) if boxes_to_cover(found, index)] == list(range(2, 13))
    assert boxes_to_cover(found, 2) == [(85, 92, 215, 128)]
    assert boxes_to_cover(found[7:], 0)


def test_a_box_beyond_the_edge_covers_nothing():
    assert (cover(NOISE, [(10, -90, 60, -20), (-90, 10, -20, 60)]) == NOISE).all()


@given(st.floats(-60, 310), st.floats(-60, 230), st.floats(70, 400), st.floats(70, 400))
def test_a_box_anywhere_loses_its_detail_and_nothing_else_changes(left, top, width, height):
    covered = cover(NOISE, [(left, top, left + width, top + height)])
    y, x = np.mgrid[:240, :320]
    inside = (x >= left) & (x < left + width - 1) & (y >= top) & (y < top + height - 1)
    outside = (x < left - 1) | (x > left + width) | (y < top - 1) | (y > top + height)
    assert len(np.unique(covered[inside], axis=0)) <= 64
    assert (covered[outside] == NOISE[outside]).all()
