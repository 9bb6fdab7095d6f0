"""Ctrl-C and SIGTERM, which Python delivers to the main thread alone."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from multiprocessing import resource_tracker
from types import FrameType
from typing import Any


@contextmanager
def setting_on_signal(event: threading.Event) -> Iterator[None]:
    """Set `event` on either signal, which then takes its usual course."""
    with ExitStack() as stack:
        for number in (signal.SIGINT, signal.SIGTERM):
            if callable(usual := signal.getsignal(number)):

                def handler(number: int, frame: FrameType | None, usual: Any = usual) -> None:
                    event.set()
                    usual(number, frame)

                stack.enter_context(_handling(number, handler))
        yield


@contextmanager
def ctrl_c_postponed() -> Iterator[None]:
    """Ctrl-C waits for the block's end, and never reaches processes started from within it."""
    pressed = threading.Event()
    with _handling(signal.SIGINT, lambda number, frame: pressed.set()), ExitStack() as stack:
        if hasattr(signal, "pthread_sigmask"):
            resource_tracker.ensure_running()  # starting it later would lift the mask
            before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield
    if pressed.is_set():
        raise KeyboardInterrupt


@contextmanager
def _handling(number: int, handler: Callable[[int, FrameType | None], None]) -> Iterator[None]:
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, number, signal.signal(number, handler))
        yield
