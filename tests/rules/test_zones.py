import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazerange.detections import Detection
from gazerange.outlines import map_points, transformed
from gazerange.rules.missing_plate import usual_gap_px, with_estimated_plate
from gazerange.rules.slope import far_edge_slope, least_squares_slope
from gazerange.rules.zones import find_zones, zone_at
from gazerange.scenes.parts import ZoneRoles
from gazerange.tracking.motion import as_matrix

ROLES = ZoneRoles(near_line="plate", far_line="lady", slope="table", display="screen")
SIZE = (640, 480)
LADY = Detection("lady", 0.9, (250, 100, 390, 260))
PLATE = Detection("plate", 0.8, (300, 330, 340, 350))


def zones_of(*things, slope=0.0, tilt_boxes=False):
    return find_zones(things, ROLES, slope, tilt_boxes)


def rolled(degrees):
    turn = np.exp(1j * np.radians(degrees))
    return as_matrix(turn, (320 + 240j) * (1 - turn))


@pytest.mark.parametrize(
    ("gaze", "expected"),
    [
        pytest.param((320, 340), "middle", id="on the plate line"),
        pytest.param((20, 341), "near", id="below it, however far to the side"),
        pytest.param((320, 100), "middle", id="on the opponent line"),
        pytest.param((20, 99), "far", id="above it"),
        pytest.param((250, 200), "middle", id="on her left edge"),
        pytest.param((249, 200), None, id="beside her"),
    ],
)
def test_boundaries(gaze, expected):
    assert zone_at(gaze, zones_of(LADY, PLATE)) == expected


def test_a_plate_on_the_screen_is_dropped_before_it_can_disqualify_the_opponent():
    pictured, screen = (
        Detection("plate", 0.9, (300, 20, 340, 40)),
        Detection("screen", 0.9, (200, 0, 440, 90)),
    )
    assert zones_of(LADY, PLATE, pictured, screen).near_point.tolist() == [320, 340]
    assert zones_of(LADY, PLATE, pictured, screen).opponent is not None
    assert zones_of(LADY, PLATE, pictured).opponent is None


def test_a_plate_to_one_side_lengthens_only_the_papers_gap():
    frames = [zones_of(LADY, Detection("plate", 0.8, (360, 330, 400, 350)))]
    assert usual_gap_px(frames, square_to_slope=False) == 100
    assert usual_gap_px(frames, square_to_slope=True) == 80


def test_a_plate_is_estimated_only_inside_the_picture():
    assert with_estimated_plate(zones_of(LADY), 80, SIZE).near_point.tolist() == [320, 340]
    assert with_estimated_plate(zones_of(LADY), 230, SIZE).near_point is None
    assert not with_estimated_plate(zones_of(LADY, PLATE), 10, SIZE).plate_is_estimated


@given(st.integers(-30, 30), st.integers(0, 639), st.integers(0, 479))
def test_tilted_boxes_give_the_level_worlds_zone_at_any_roll(degrees, x, y):
    gaze, matrix = (x + 0.5, y + 0.5), rolled(degrees)
    things = [transformed(thing, matrix) for thing in (LADY, PLATE)]
    found = zones_of(*things, slope=np.tan(np.radians(degrees)), tilt_boxes=True)
    carried = zones_of(LADY, PLATE).moved(matrix)
    seen = tuple(map_points(np.array(gaze), matrix))
    assert zone_at(seen, found) == zone_at(seen, carried) == zone_at(gaze, zones_of(LADY, PLATE))


@pytest.mark.parametrize("degrees", [-15, 6, 12])
def test_the_far_edge_gives_the_roll_where_least_squares_gives_half(degrees):
    edge = [
        (-500, 280),
        (250, 280),
        (250, 220),
        (330, 220),
        (330, 280),
        (1100, 280),
        (1100, 900),
        (-500, 900),
    ]
    table = [transformed(Detection.from_outline("table", 1, (np.array(edge, np.float32),)), rolled(degrees))]
    assert np.degrees(np.arctan(far_edge_slope(table, SIZE))) == pytest.approx(degrees, abs=0.3)
    assert np.degrees(np.arctan(least_squares_slope(table, SIZE))) == pytest.approx(degrees / 2, abs=1)


def test_a_table_that_fills_the_picture_has_no_edge():
    assert far_edge_slope([Detection("table", 1, (0, 0, 640, 480))], SIZE) is None
    assert far_edge_slope([Detection("table", 1, (700, 0, 800, 480))], SIZE) is None
