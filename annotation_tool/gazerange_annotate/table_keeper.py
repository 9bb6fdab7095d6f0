"""A second process that carries a reviewer's corrections into the run's tables.

Rewriting a table takes longer than a key press may, and must still happen if the server is killed. The
server nudges this process through a pipe; the pipe closing, for whatever reason, is the last nudge.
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

PATIENCE_S = 20

log = logging.getLogger("gazerange.review")


@contextmanager
def keeping_tables(run: Run) -> Iterator[Callable[[], None]]:
    """Yield the call that says a correction was saved. It never waits."""
    keeper = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, str(run.folder)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        bufsize=0,
        start_new_session=True,  # closing the terminal must not stop it half-way
    )
    pipe = keeper.stdin
    assert pipe is not None

    def nudge() -> None:
        with suppress(OSError):  # the correction itself is safe, and the exit status is reported below
            pipe.write(b".")

    try:
        yield nudge
    finally:
        pipe.close()
        with suppress(subprocess.TimeoutExpired):
            keeper.wait(PATIENCE_S)
    if keeper.returncode is None:
        log.info("The run is in use. Its tables will take up the corrections once it is free.")
    elif keeper.returncode:
        raise GazerangeError(
            f"{run.folder}: the corrections are saved, but a table could not be updated. "
            "The next `gazerange review` or `gazerange label` will do it."
        )


def _keep(run: Run) -> bool:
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
    sys.exit(0 if _keep(Run.open(sys.argv[1])) else 1)
