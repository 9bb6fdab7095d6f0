"""The loopback server that every page shares."""

import hashlib
import os
import signal
import socket
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse

from gazerange.errors import GazerangeError, InputError, explain
from gazerange_annotate.guard import LOOPBACK, Guard, refusal
from gazerange_annotate.secret import job_secret, open_in_browser

STATIC = Path(__file__).parent / "static"
# Python's own table comes from the registry on Windows, where any program may have changed it.
MEDIA_TYPES = {".css": "text/css", ".html": "text/html", ".js": "text/javascript"}
USUAL_PORTS = range(20_000, 30_000)

Announce = Callable[[str], None]  # is given the page's address once the server answers


def new_app(page: str) -> FastAPI:
    """An app that serves `page`, which must use relative addresses: `serve` puts a secret before them."""
    app = FastAPI(openapi_url=None)
    files = {path.name: path for path in STATIC.iterdir() if path.suffix in MEDIA_TYPES}

    @app.get("/static/{name}")
    def static(name: str) -> Response:
        if name not in files:
            return refusal("No such file.", 404)
        return FileResponse(files[name], media_type=MEDIA_TYPES[files[name].suffix])

    app.get("/")(lambda: static(page))

    @app.exception_handler(GazerangeError)
    @app.exception_handler(OSError)
    def explained(request: Request, error: Exception) -> JSONResponse:
        return refusal(explain(error), 400 if isinstance(error, InputError) else 500)

    @app.exception_handler(RequestValidationError)
    def malformed(request: Request, error: RequestValidationError) -> JSONResponse:
        fault = error.errors()[0]
        return refusal(f"{fault['loc'][-1]}: {fault['msg']}", 422)

    return app


def job_id(*parts: str | Path) -> str:
    """The same at every start, so that a job finds its port and what the browser kept for it."""
    return hashlib.sha256("/".join(map(str, parts)).encode()).hexdigest()[:16]


def _listen(port: int | None, identity: str) -> socket.socket:
    """Left to choose, a job gets the same port each time, so that its open tabs find it again."""
    if port is None:
        with suppress(OSError):
            usual_port = USUAL_PORTS[zlib.crc32(identity.encode()) % len(USUAL_PORTS)]
            return socket.create_server((LOOPBACK, usual_port))
    try:
        return socket.create_server((LOOPBACK, port or 0))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise InputError(f"Port {port}: {cause}. Choose another, or leave out --port.") from None


@contextmanager
def _until_interrupted() -> Iterator[None]:
    """End the block quietly on Ctrl-C or a request to terminate."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler) if on_main_thread else None
    with suppress(KeyboardInterrupt):
        yield
    if previous is not None:
        signal.signal(signal.SIGTERM, previous)


def serve(app: FastAPI, identity: str, port: int | None, browser: bool, announce: Announce) -> None:
    """Serve until interrupted."""
    secret = job_secret(identity)
    config = uvicorn.Config(
        Guard(app, secret), log_config=None, lifespan="off", ws="none", timeout_graceful_shutdown=2
    )
    server = uvicorn.Server(config)
    with _listen(port, identity) as listener:
        # Otherwise each small reply waits 40 ms for the acknowledgement of its headers.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = f"http://{LOOPBACK}:{listener.getsockname()[1]}/{secret}/"
        # On a thread of its own it also runs in a notebook, whose main thread has an event loop already.
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        with _until_interrupted():
            announce(url)
            if browser:
                open_in_browser(url, identity)
            while thread.is_alive():
                time.sleep(0.2)  # Windows cannot interrupt a join
        server.should_exit = True
        thread.join()
