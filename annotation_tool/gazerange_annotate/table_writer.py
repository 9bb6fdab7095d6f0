"""A second process that carries a reviewer's corrections into the run's tables.

Rewriting a table takes longer than a key press may, and must still happen if the server is killed. The
server notifies this process through a pipe; the pipe closing, for whatever reason, is the last notice.
"""

import logging
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gazerange.errors import GazerangeError, explain
from gazerange.runs.corrections import apply_corrections, corrections_path
from gazerange.runs.run import Run

EXIT_WAIT_S = 20

log = logging.getLogger("gazerange.review")


@contextmanager
def background_table_writer(run: Run) -> Iterator[Callable[[], None]]:
    """Yield the call that says a correction was saved. It never waits."""
    writer = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, str(run.folder)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        bufsize=0,
        start_new_session=True,  # closing the terminal must not stop it half-way
    )
    pipe = writer.stdin
    assert pipe is not None

    def notify() -> None:
        with suppress(OSError):  # the correction itself is safe, and the exit status is reported below
            pipe.write(b".")

    try:
        yield notify
    finally:
        pipe.close()
        with suppress(subprocess.TimeoutExpired):
            writer.wait(EXIT_WAIT_S)
    if writer.returncode is None:
        log.info("The run is in use. Its tables will take up the corrections once it is free.")
    elif writer.returncode:
        raise GazerangeError(
            f"{run.folder}: the corrections are saved, but a table could not be updated. "
            "The next `gazerange review` or `gazerange label` will do it."
        )


def _apply_until_closed(run: Run) -> bool:
    """Whether every table was up to date in the end."""
    applied: dict[Path, tuple[int, ...]] = {}
    told: set[str] = set()
    pipe_is_open = True
    while True:
        faults = set()
        for name in run.recordings:
            path = corrections_path(run.folder, name)
            try:
                version = (path.stat().st_ino, path.stat().st_mtime_ns) if path.exists() else ()
                if applied.get(path) != version:
                    apply_corrections(run, name)
                    applied[path] = version
            except (GazerangeError, OSError) as error:
                faults.add(explain(error))
        for fault in faults - told:
            log.warning("A table is not up to date: %s", fault)
        told |= faults
        if not pipe_is_open:
            return not faults
        pipe_is_open = bool(os.read(sys.stdin.fileno(), 1 << 16))


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.exit(0 if _apply_until_closed(Run.open(sys.argv[1])) else 1)
