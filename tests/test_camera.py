import cv2
import numpy as np
import pytest

from gazerange.camera import Camera

MATRIX = np.array([[890.0, 0, 817], [0, 889, 613], [0, 0, 1]])
LIKE_NEON = [-0.131, 0.109, -0.00015, -0.00025, -0.00003, 0.1715, 0.05, 0.0256]


def rays_up_to(widest_deg):
    off_axis, around = np.radians(np.mgrid[0:widest_deg:60j, 0:360:25j]).reshape(2, -1)
    across = np.sin(off_axis)
    return np.column_stack([across * np.cos(around), across * np.sin(around), np.cos(off_axis)])


@pytest.mark.parametrize(
    ("distortion", "is_fisheye", "widest_deg"),
    [
        (LIKE_NEON, False, 61),
        ([0, 0, 0, 0], False, 80),
        ([-0.43, 0.19, 0.002, -0.001, -0.03], False, 55),
        ([*LIKE_NEON, 0.001, -0.0002, 0.002, 0.0001, 0.01, -0.02], False, 58),
        ([-0.18, 0.13, -0.09, 0.026], True, 88),
    ],
)
def test_rays_undo_the_lens_model_out_to_its_edge(distortion, is_fisheye, widest_deg):
    rays, camera = rays_up_to(widest_deg), Camera(MATRIX, np.array(distortion, float), is_fisheye)
    project = cv2.fisheye.projectPoints if is_fisheye else cv2.projectPoints
    points_px, _ = project(rays[:, None], np.zeros(3), np.zeros(3), MATRIX, camera.distortion)
    assert camera.rays(points_px) == pytest.approx(rays, abs=1e-5)


def test_angles_keep_growing_in_corners_where_the_model_turns_back():
    diagonal_px = np.linspace(MATRIX[:2, 2], (0, 0), 200)
    angles_deg = Camera(MATRIX, np.array(LIKE_NEON)).angle_deg(diagonal_px, diagonal_px[:1])
    assert (np.diff(angles_deg) > 0).all() and angles_deg[-1] < 75


def test_a_lost_point_has_no_ray_and_spoils_no_other():
    rays = Camera(MATRIX, np.array(LIKE_NEON)).rays([(np.nan, np.nan), (817, 613)])
    assert np.isnan(rays[0]).all() and rays[1] == pytest.approx([0, 0, 1])
