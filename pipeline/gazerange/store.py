"""What the models found, one file for each result, named by everything that shaped it."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gazerange.detections import Detection
from gazerange.files import write_text


@dataclass(frozen=True)
class Store:
    """Keys and values are plain JSON data. Writes are atomic, so any number of workers may share it."""

    folder: Path

    def get(self, key: object) -> Any | None:
        try:
            return json.loads(self._path(key).read_bytes())
        except (FileNotFoundError, ValueError):  # a power cut can leave a renamed file empty
            return None

    def put(self, key: object, value: object) -> None:
        write_text(self._path(key), json.dumps(value, separators=(",", ":")))

    def _path(self, key: object) -> Path:
        name = hashlib.sha256(json.dumps(key, sort_keys=True).encode()).hexdigest()
        return self.folder / name[:2] / f"{name[2:32]}.json"


def pack(detections: list[Detection]) -> list[Any]:
    """Polygons are flat lists, which are several times quicker to read than lists of pairs."""
    return [
        [
            d.name,
            round(d.score, 4),
            np.round(d.box, 2).tolist(),
            [p.round().astype(int).ravel().tolist() for p in d.outline],
        ]
        for d in detections
    ]


def unpack(stored: list[Any]) -> list[Detection]:
    return [
        Detection(
            name,
            score,
            tuple(box),
            tuple(np.array(polygon, np.float32).reshape(-1, 2) for polygon in outline),
        )
        for name, score, box, outline in stored
    ]
