"""Results that a user brings: `--detections` and `--depth`."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from gazerange.files import sha256_of


class GivenFiles(NamedTuple):
    source: Path  # one recording's file, or a folder with a file for each
    suffix: str
    sha256: dict[str, str]  # the manifest's own, by recording

    def file_of(self, name: str) -> Path:
        return self.source / f"{name}{self.suffix}" if self.source.is_dir() else self.source

    def are_at(self, source: Path, names: Iterable[str]) -> bool:
        """Whether another file or folder holds what those recordings were labelled with."""
        for name in self.sha256.keys() & set(names):
            path = self._replace(source=source).file_of(name)
            if not path.is_file() or sha256_of(path) != self.sha256[name]:
                return False
        return True
