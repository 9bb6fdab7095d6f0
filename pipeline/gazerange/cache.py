"""Model results, one file for each, named by everything that shaped it."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgpack
import numpy as np

from gazerange.detections import Detection
from gazerange.files import atomic_path

ARRAY, DETECTION = 1, 2  # msgpack extension types


@dataclass(frozen=True)
class Cache:
    """Keys are JSON data. Values may also hold arrays and detections, and tuples come back as lists.

    Writes are atomic, so any number of workers may share it.
    """

    folder: Path

    def get(self, key: object) -> Any | None:
        try:
            return _unpacked(self._path(key).read_bytes())
        except (FileNotFoundError, ValueError):  # a power cut can leave a renamed file empty
            return None

    def put(self, key: object, value: object) -> None:
        with atomic_path(self._path(key)) as scratch:
            scratch.write_bytes(_packed(value))

    def _path(self, key: object) -> Path:
        name = hashlib.sha256(json.dumps(key, sort_keys=True).encode()).hexdigest()
        return self.folder / name[:2] / f"{name[2:32]}.msgpack"


def _packed(value: object) -> bytes:
    return msgpack.packb(value, default=_as_extension)


def _unpacked(data: bytes) -> Any:
    return msgpack.unpackb(data, ext_hook=_from_extension)


def _as_extension(value: np.ndarray | Detection) -> msgpack.ExtType:
    if isinstance(value, np.ndarray):
        return msgpack.ExtType(ARRAY, _packed([value.dtype.str, value.shape, value.tobytes()]))
    outline = [polygon.round().astype(np.int16) for polygon in value.outline]
    fields = [value.name, round(value.score, 4), np.round(value.box, 2).tolist(), outline]
    return msgpack.ExtType(DETECTION, _packed(fields))


def _from_extension(kind: int, data: bytes) -> np.ndarray | Detection:
    if kind == ARRAY:
        dtype, shape, content = _unpacked(data)
        return np.frombuffer(content, dtype).reshape(shape)
    name, score, box, outline = _unpacked(data)
    return Detection(name, score, tuple(box), tuple(polygon.astype(np.float32) for polygon in outline))
