import numpy as np
import pytest

from gazerange.camera import Camera
from gazerange.detections import Detection
from gazerange.rules.metres import distance_m, distance_m_if_whole
from gazerange.rules.objects import object_at
from gazerange.rules.tolerance import Tolerance

BUILDING = Detection("building", 0.9, (0, 0, 200, 200))
SIGN = Detection("sign", 0.5, (50, 50, 100, 100))
CAMERA = Camera(np.array([[900.0, 0, 800], [0, 900, 600], [0, 0, 1]]), np.zeros(5))


def outlined(name, *polygons):
    return Detection.from_outline(name, 1.0, tuple(np.array(polygon, np.float32) for polygon in polygons))


@pytest.mark.parametrize(
    ("gaze", "expected"),
    [
        pytest.param((75, 75), SIGN, id="the smaller of two overlapping boxes"),
        pytest.param((105, 75), BUILDING, id="being inside beats being smaller"),
        pytest.param((210, 75), BUILDING, id="exactly at the tolerance"),
        pytest.param((208, 208), None, id="the tolerance is round at a corner"),
    ],
)
def test_nearest_then_smallest(gaze, expected):
    assert object_at(gaze, [BUILDING, SIGN], 10) == expected


def test_an_outline_leaves_out_the_rest_of_its_box_and_its_holes():
    frame = outlined("frame", [(0, 0), (200, 0), (0, 200)], [(20, 20), (80, 20), (80, 80), (20, 80)])
    hits = [object_at(gaze, [frame], 5) is not None for gaze in [(10, 10), (190, 190), (50, 50), (22, 50)]]
    assert hits == [True, False, False, True]


def test_degrees_serve_with_a_calibration_and_pixels_without():
    both = Tolerance(degrees=2, pixels=7)
    assert both.in_px(CAMERA, 1600) == pytest.approx(31.4, abs=0.1)
    assert both.in_px(None, 1600) == Tolerance(pixels=7).in_px(CAMERA, 1600) == 7
    assert Tolerance(degrees=2).in_px(None, 1600) == pytest.approx(1600 * 2 / 90)


@pytest.mark.parametrize("off_axis_deg", [0, 25])
@pytest.mark.parametrize("roll_deg", [0, 40])
def test_a_card_that_faces_the_camera_is_at_its_true_distance(off_axis_deg, roll_deg):
    from scipy.spatial.transform import Rotation

    card_m = np.array([(x, y, 0.5) for x, y in [(-0.04, -0.08), (0.04, -0.08), (0.04, 0.08), (-0.04, 0.08)]])
    placed = Rotation.from_euler("zy", [roll_deg, off_axis_deg], degrees=True).apply(card_m)
    pixels = (placed / placed[:, 2:]) @ CAMERA.matrix.T
    assert distance_m(outlined("card", pixels[:, :2]), 16, CAMERA) == pytest.approx(0.5, rel=0.01)


def test_a_thing_that_reaches_the_edge_has_no_distance():
    assert np.isnan(distance_m_if_whole(BUILDING, 10, CAMERA, (1600, 1200)))
    assert distance_m_if_whole(SIGN, 10, CAMERA, (1600, 1200)) > 0
