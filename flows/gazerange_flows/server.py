"""The Prefect server that a command talks to: a private one inside this process, or one the user names.

The private one listens on loopback behind a password made for the occasion, keeps its database in memory,
and is a thread, so that nothing of it outlives the process however that ends.
"""

import asyncio
import atexit
import gc
import logging
import os
import secrets
import shutil
import socket
import tempfile
import threading
import urllib.request
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import chdir, contextmanager
from contextvars import copy_context
from functools import cache
from typing import Any

from gazerange.errors import InputError

LOOPBACK = "127.0.0.1"
EVENT_DELIVERY_S = 5

# Prefect reads these while it is being imported.
SILENT_AND_PRIVATE = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
    "PREFECT_LOGGING_LEVEL": "CRITICAL",
    "PREFECT_LOGGING_TO_API_ENABLED": "false",
    "PREFECT_INTERNAL_LOGGING_LEVEL": "CRITICAL",
    "PREFECT_SERVER_LOGGING_LEVEL": "CRITICAL",
}


@contextmanager
def prefect_session(api_url: str | None) -> Iterator[None]:
    """Flows started within go to `api_url`, or else to the private server. This changes `os.environ`."""
    with _collector_paused():
        _bypass_proxy_for_loopback()
        settings = _private_server() if api_url is None else _named_server(api_url)

    from prefect.events.worker import EventsWorker

    logging.getLogger(EventsWorker.__name__).setLevel(logging.CRITICAL)
    with _using(settings):
        try:
            yield
        finally:
            # Task states travel as events, from a queue that would be lost at exit.
            EventsWorker.drain_all(timeout=EVENT_DELIVERY_S)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Looking for garbage among Prefect's lasting objects takes a third of its start-up."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _bypass_proxy_for_loopback() -> None:
    proxies = urllib.request.getproxies()
    exempt = proxies.pop("no", "")
    # Once any of these variables is set, Python ignores the system's proxy, which downloads may need.
    for scheme, url in proxies.items():
        os.environ[f"{scheme}_proxy"] = url.replace("socks://", "socks5://")  # httpx refuses GNOME's spelling
    if exempt != "*":
        os.environ["no_proxy"] = os.environ["NO_PROXY"] = f"{exempt},{LOOPBACK},localhost".lstrip(",")


def _using(settings: Any) -> Any:
    from prefect.context import SettingsContext
    from prefect.settings import Profile

    return SettingsContext(profile=Profile(name="gazerange"), settings=settings)


def _named_server(api_url: str) -> Any:
    """The user's other Prefect settings stay, since they hold the server's key and certificates."""
    os.environ.update(SILENT_AND_PRIVATE, PREFECT_API_URL=api_url)

    from prefect import get_client
    from prefect.settings import Settings

    try:
        settings = Settings()
        with _using(settings), get_client(sync_client=True) as client:
            client.hello().raise_for_status()
    except Exception as error:
        cause = str(error).partition(" for url")[0]
        raise InputError(
            f"--prefect-api {api_url}: no Prefect server answers there ({cause}). "
            "The address looks like http://HOST:4200/api."
        ) from None
    return settings


@cache
def _private_server() -> Any:
    listener = socket.create_server((LOOPBACK, 0))
    home = tempfile.mkdtemp(prefix="gazerange-prefect-")
    atexit.register(shutil.rmtree, home, ignore_errors=True)
    password = f"gazerange:{secrets.token_urlsafe()}"
    for name in [name for name in os.environ if name.upper().startswith("PREFECT_")]:
        del os.environ[name]
    os.environ.update(
        SILENT_AND_PRIVATE,
        PREFECT_HOME=home,
        PREFECT_API_URL=f"http://{LOOPBACK}:{listener.getsockname()[1]}/api",
        PREFECT_API_AUTH_STRING=password,
        PREFECT_SERVER_API_AUTH_STRING=password,
        PREFECT_SERVER_DATABASE_CONNECTION_URL="sqlite+aiosqlite:///:memory:",
        PREFECT_SERVER_UI_ENABLED="false",
    )
    # Prefect also takes settings from a .env, prefect.toml or pyproject.toml in the working directory.
    with chdir(home):
        from prefect.server.api.server import create_app
        from prefect.settings import Settings

        settings = Settings()
    ready: Future[None] = Future()
    with _using(settings):
        serving = _serve(create_app(ephemeral=True), listener, ready)
        threading.Thread(target=copy_context().run, args=(asyncio.run, serving), daemon=True).start()
    ready.result()
    return settings


async def _serve(app: Any, listener: socket.socket, ready: Future[None]) -> None:
    try:
        import uvicorn

        await _create_tables()
        # No lifespan: it starts the scheduler, automations and other services that one flow has no use for.
        config = uvicorn.Config(app, lifespan="off", log_config=None)
        config.load()
    except Exception as error:
        ready.set_exception(error)
        return
    ready.set_result(None)
    await uvicorn.Server(config).serve([listener])


async def _create_tables() -> None:
    """The current schema at once. Replaying Prefect's migrations to reach it takes seconds."""
    from prefect.server.database import provide_database_interface
    from sqlalchemy.schema import CreateIndex, CreateTable

    database = provide_database_interface()
    async with (await database.engine()).begin() as connection:
        for table in database.Base.metadata.tables.values():
            await connection.execute(CreateTable(table))
            for index in table.indexes:
                if index.unique:
                    await connection.execute(CreateIndex(index, if_not_exists=True))
