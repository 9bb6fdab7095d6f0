"""What every request to a page's server must pass: the secret in its address, and where it comes from."""

import asyncio
import hmac

from fastapi.responses import JSONResponse
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = "127.0.0.1"
RESPONSE_HEADERS = {
    "Cache-Control": "no-store",  # private frames stay out of the browser's disk cache
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
WRONG_SECRET = (
    "This address is incomplete, or its port now serves another job. "
    "Start this tab's command again, and open the whole address that it prints."
)


def refusal(message: str, status: int) -> JSONResponse:
    return JSONResponse({"detail": message}, status)


class Guard:
    """Serves `app` under /SECRET/. A cookie would not do: browsers send it to every port of a host."""

    def __init__(self, app: ASGIApp, secret: str) -> None:
        self.app, self.secret = app, secret

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(RESPONSE_HEADERS)
            await send(message)

        secret, _, route = scope["path"].removeprefix("/").partition("/")
        respond = self.app
        if not hmac.compare_digest(secret.encode(), self.secret.encode()):
            respond = refusal(WRONG_SECRET, 403)
        elif not _is_own_page(Headers(scope=scope), route):
            respond = refusal("Only gazerange's own page may use this server.", 403)
        try:
            await respond({**scope, "root_path": f"/{self.secret}"}, receive, send_with_headers)
        except asyncio.CancelledError:  # Ctrl-C during a model's work, which would print a traceback
            await refusal("The server was stopped.", 503)(scope, receive, send_with_headers)


def _is_own_page(headers: Headers, route: str) -> bool:
    host = headers.get("host", "")
    # A foreign name that resolves to this machine would count as the same origin in the browser.
    if host.partition(":")[0] not in (LOOPBACK, "localhost"):
        return False
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        return False
    follows_link = not route and headers.get("sec-fetch-dest") == "document"
    return follows_link or headers.get("sec-fetch-site", "none") in ("none", "same-origin")
