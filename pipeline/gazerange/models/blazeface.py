"""Google's three small MediaPipe networks that place faces, run by LiteRT."""

from typing import Literal
from zipfile import ZipFile

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from gazerange.arrays import Floats, Image
from gazerange.models.pin import ModelPin
from gazerange.models.weights import model_folder

# Two sizes of BlazeFace, and BlazePose's detector, which also places a face from the shoulders below it.
Network = Literal["full range", "short range", "pose"]

FILES: dict[Network, str] = {
    "full range": "mediapipe/modules/face_detection/face_detection_full_range_sparse.tflite",
    "short range": "mediapipe/modules/face_detection/face_detection_short_range.tflite",
    "pose": "mediapipe/modules/pose_detection/pose_detection.tflite",
}
# For each output grid: its cells along a side, and the boxes that each cell proposes.
GRIDS: dict[Network, list[tuple[int, int]]] = {
    "full range": [(48, 1)],
    "short range": [(16, 2), (8, 6)],
    "pose": [(28, 2), (14, 2), (7, 6)],
}
# The pose network's box takes in the shoulders.
FACE_SHARES_OF_BOX: dict[Network, float] = {"full range": 1.0, "short range": 1.0, "pose": 0.6}


class BlazeNetwork:
    def __init__(self, pin: ModelPin, network: Network) -> None:
        with ZipFile(model_folder(pin) / pin.weights_file) as wheel:
            # One thread: the networks are too small to share out, so frames are shared out instead.
            self.interpreter = Interpreter(model_content=wheel.read(FILES[network]), num_threads=1)
        self.interpreter.allocate_tensors()
        [self.input] = self.interpreter.get_input_details()
        self.outputs = self.interpreter.get_output_details()
        self.side_px = int(self.input["shape"][1])
        self.face_share = FACE_SHARES_OF_BOX[network]
        self.anchors_px = self.side_px * np.concatenate([_anchors(*grid) for grid in GRIDS[network]])

    def faces(self, square_rgb: Image, min_score: float) -> tuple[Floats, Floats]:
        """Scores, and boxes as centre x, centre y, width and height, in a picture of `side_px` a side."""
        self.interpreter.set_tensor(self.input["index"], square_rgb[None].astype(np.float32) / 127.5 - 1)
        self.interpreter.invoke()
        offsets_px, logits = (self.interpreter.get_tensor(output["index"])[0] for output in self.outputs)
        scores = 1 / (1 + np.exp(-logits[:, 0].clip(-50, 50)))
        kept = scores > min_score
        centres_px = self.anchors_px[kept] + offsets_px[kept, :2]
        return scores[kept], np.hstack([centres_px, self.face_share * offsets_px[kept, 2:4]])


def _anchors(cells: int, boxes_in_cell: int) -> Floats:
    """The centre that each proposed box is an offset from, as shares of the side, row by row."""
    steps = (np.arange(cells) + 0.5) / cells
    return np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2).repeat(boxes_in_cell, axis=0)
