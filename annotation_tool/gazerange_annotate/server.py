"""The loopback server that every page shares, and its guard against other web pages."""

import asyncio
import hashlib
import os
import signal
import socket
import threading
import time
import webbrowser
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gazerange.errors import GazerangeError, InputError, explain

STATIC = Path(__file__).parent / "static"
LOOPBACK = "127.0.0.1"
USUAL_PORTS = range(20_000, 30_000)
RESPONSE_HEADERS = {
    "Cache-Control": "no-store",  # private frames stay out of the browser's disk cache
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}

Announce = Callable[[str], None]  # is given the page's address once the server answers


def _refusal(message: str, status: int) -> JSONResponse:
    return JSONResponse({"detail": message}, status)


def _is_own_page(scope: Scope) -> bool:
    headers = Headers(scope=scope)
    host = headers.get("host", "")
    # A foreign name that resolves to this machine would count as the same origin in the browser.
    if host.partition(":")[0] not in (LOOPBACK, "localhost"):
        return False
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        return False
    follows_link = scope["path"] == "/" and headers.get("sec-fetch-dest") == "document"
    return follows_link or headers.get("sec-fetch-site", "none") in ("none", "same-origin")


class _Guard:
    """Refuses other pages, and tabs left open by an earlier server for another job on this port."""

    def __init__(self, app: ASGIApp, identity: str) -> None:
        self.app, self.identity = app, identity

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(RESPONSE_HEADERS)
            await send(message)

        respond = self.app
        if not _is_own_page(scope):
            respond = _refusal("Only gazerange's own page may use this server.", 403)
        elif scope["path"].startswith("/job/") and scope["path"].split("/")[2] != self.identity:
            respond = _refusal("This address now serves another job. Start this tab's command again.", 409)
        try:
            await respond(scope, receive, send_with_headers)
        except asyncio.CancelledError:  # Ctrl-C during a model's work, which would print a traceback
            await _refusal("The server was stopped.", 503)(scope, receive, send_with_headers)


def new_app(page: str, identity: str) -> FastAPI:
    """A guarded app that serves `page`. Routes with frames or changes belong under /job/{identity}/."""
    app = FastAPI(openapi_url=None)
    app.add_middleware(_Guard, identity=identity)
    app.mount("/static", StaticFiles(directory=STATIC))
    app.get("/")(lambda: FileResponse(STATIC / page))

    @app.exception_handler(GazerangeError)
    @app.exception_handler(OSError)
    def explained(request: Request, error: Exception) -> JSONResponse:
        return _refusal(explain(error), 400 if isinstance(error, InputError) else 500)

    @app.exception_handler(RequestValidationError)
    def malformed(request: Request, error: RequestValidationError) -> JSONResponse:
        fault = error.errors()[0]
        return _refusal(f"{fault['loc'][-1]}: {fault['msg']}", 422)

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
    config = uvicorn.Config(app, log_config=None, lifespan="off", ws="none", timeout_graceful_shutdown=2)
    server = uvicorn.Server(config)
    with _listen(port, identity) as listener:
        # Otherwise each small reply waits 40 ms for the acknowledgement of its headers.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = f"http://{LOOPBACK}:{listener.getsockname()[1]}/"
        # On a thread of its own it also runs in a notebook, whose main thread has an event loop already.
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        with _until_interrupted():
            announce(url)
            if browser:
                webbrowser.open(url)
            while thread.is_alive():
                time.sleep(0.2)  # Windows cannot interrupt a join
        server.should_exit = True
        thread.join()
