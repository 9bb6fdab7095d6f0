"""Undoing changes to a scene file and its table of codes."""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gazerange.errors import InputError
from gazerange.files import atomic_path
from gazerange.scenes.codes import table_path
from gazerange.scenes.editing import SceneFile

KEPT_STEPS = 50

Contents = dict[Path, bytes]


class History:
    """A step can be undone only while the files are as it left them, so work done elsewhere is never lost."""

    def __init__(self, file: SceneFile) -> None:
        self._file = file
        self._steps: deque[tuple[str, Contents]] = deque(maxlen=KEPT_STEPS)  # each with what it replaced
        self._left: Contents = {}
        self._lock = threading.RLock()

    @contextmanager
    def step(self, description: str) -> Iterator[None]:
        """The block's edits are undone together, and at once if it fails."""
        with self._lock:
            with self._whole_or_not_at_all() as before:
                yield
            if before != self._left:
                self._steps.clear()
            self._left = self._contents()
            if self._left != before:
                self._steps.append((description, before))

    def undoable(self) -> str:
        """The description of the step that `undo` would take back, or ""."""
        with self._lock:
            return self._steps[-1][0] if self._steps and self._contents() == self._left else ""

    def undo(self) -> None:
        with self._lock:
            if not self.undoable():
                raise InputError("Nothing can be undone: the scene or its codes were last changed elsewhere.")
            with self._whole_or_not_at_all():
                _restore(self._steps[-1][1])
            _, self._left = self._steps.pop()

    @contextmanager
    def _whole_or_not_at_all(self) -> Iterator[Contents]:
        before = self._contents()
        try:
            yield before
        except Exception:
            _restore(before)
            raise

    def _contents(self) -> Contents:
        paths = [table_path(self._file)] if isinstance(self._file.draft().codes, Path) else []
        return {path: _content(path) for path in (*paths, self._file.path)}


def _content(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""


def _restore(contents: Contents) -> None:
    for path, content in contents.items():
        if _content(path) != content:
            with atomic_path(path) as scratch:
                scratch.write_bytes(content)
