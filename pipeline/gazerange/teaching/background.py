"""Repeating a step of work on a thread of its own."""

import logging
import threading
import time
from collections.abc import Callable

from gazerange.errors import explain

IDLE_S, MAX_REST_S, RETRY_S, STOP_WAIT_S = 0.2, 4, 5, 10

log = logging.getLogger("gazerange.teach")


class Background:
    """`step` returns whether it found anything to do. It rests `rest_ratio` times as long as it worked.

    No step starts while `urgent_work` is held.
    """

    def __init__(self, step: Callable[[], bool], urgent_work: threading.Lock, rest_ratio: float = 0) -> None:
        self.problem = ""  # why the last step failed
        self._step, self._urgent_work, self._rest_ratio = step, urgent_work, rest_ratio
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._repeat, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """Waits a little for the step in hand, since a model that is cut off may crash the exit."""
        self._stopping.set()
        self._thread.join(STOP_WAIT_S)

    def _repeat(self) -> None:
        pause_s = 0.0
        while not self._stopping.wait(pause_s):
            try:
                with self._urgent_work:
                    start_s = time.perf_counter()
                has_worked = self._step()
                rest_s = min(self._rest_ratio * (time.perf_counter() - start_s), MAX_REST_S)
                pause_s = rest_s if has_worked else IDLE_S
                self.problem = ""
            except Exception as error:  # it reaches the page, and answers are saved meanwhile
                log.debug("A step failed.", exc_info=True)
                pause_s, self.problem = RETRY_S, explain(error)
