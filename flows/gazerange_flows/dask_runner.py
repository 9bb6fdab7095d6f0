"""A Runner whose chunks are Prefect tasks on a Dask cluster."""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from typing import Any

from distributed import Client, Future, KilledWorker

from gazerange.errors import GazerangeError
from gazerange.runner import Piece, Result
from gazerange_flows.tasks import PrefectRunner, chunk_step
from gazerange_flows.worker_cores import PublishCores, with_fair_cores

POLL_S = 0.2
# Workers may join a cluster later, and a recording's last chunk should not leave the others idle.
LEAST_CONCURRENCY = 2


class DaskRunner(PrefectRunner):
    def __init__(self, client: Client) -> None:
        self.client = client
        client.register_plugin(PublishCores())
        self.concurrency = max(LEAST_CONCURRENCY, len(client.nthreads()))
        # Tells the threads that drive recordings to stop waiting.
        self.interrupted = threading.Event()

    def call(self, name: str, work: Callable[[], Result]) -> Result:
        self._stop_if_interrupted()
        return super().call(name, work)

    def map(self, work: Callable[[Piece], Result], pieces: Sequence[Piece]) -> Iterator[Result]:
        # Dask forgets a chunk, finished or waiting, once its future is dropped.
        futures = deque(
            self.client.submit(
                chunk_step(number, len(pieces)), partial(with_fair_cores, partial(work, piece)), pure=False
            )
            for number, piece in enumerate(pieces, 1)
        )
        try:
            while futures:
                yield self._result(futures.popleft())
        finally:
            futures.clear()

    def _result(self, future: Future) -> Any:
        try:
            while not future.done():
                self._stop_if_interrupted()
                with suppress(TimeoutError):
                    future.exception(timeout=POLL_S)
            return future.result()
        except KilledWorker:
            raise GazerangeError(
                "every worker that tried one chunk died, probably for lack of memory. Use fewer workers."
            ) from None
        except CancelledError:
            self._stop_if_interrupted()
            raise GazerangeError("the Dask scheduler went away. The same command resumes.") from None

    def _stop_if_interrupted(self) -> None:
        if self.interrupted.is_set():
            raise KeyboardInterrupt
