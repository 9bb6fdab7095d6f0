"""How far beside an object the gaze may fall and still count as on it."""

from typing import NamedTuple

from gazerange.camera import Camera, px_per_degree
from gazerange.labels import Method
from gazerange.scenes.scene import Scene


class Tolerance(NamedTuple):
    """Degrees where the camera is calibrated, else pixels; either serves if it alone is given."""

    degrees: float | None = None
    pixels: float | None = None

    def in_px(self, camera: Camera | None, width_px: int) -> float:
        if self.pixels is not None and (self.degrees is None or camera is None):
            return self.pixels
        return (self.degrees or 0) * px_per_degree(camera, width_px)


DEFAULTS = {"paper": Tolerance(pixels=10), "fast": Tolerance(degrees=0.5)}


def tolerance_of(scene: Scene, method: Method) -> Tolerance:
    given = Tolerance(scene.tolerance_deg, scene.tolerance_px)
    return DEFAULTS[method] if given == Tolerance() else given
