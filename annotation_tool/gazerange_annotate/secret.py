"""The secret in a page's address, which keeps out the computer's other accounts."""

import hmac
import os
import secrets
import sys
import webbrowser
from pathlib import Path

from filelock import FileLock

from gazerange.files import read_text, write_text

KEY_NAME = "page-key"
KEY_DIGITS = 64
SECRET_DIGITS = 32


def job_secret(identity: str) -> str:
    """The same at every start, so open tabs keep working. One job's address opens no other job."""
    path = private_folder() / KEY_NAME
    with FileLock(path.with_suffix(".lock")):
        if not path.exists() or len(read_text(path)) != KEY_DIGITS:
            _write_private(path, secrets.token_hex(KEY_DIGITS // 2))
        key = read_text(path)
    return hmac.new(key.encode(), identity.encode(), "sha256").hexdigest()[:SECRET_DIGITS]


def open_in_browser(url: str, identity: str) -> None:
    if sys.platform in ("win32", "darwin"):
        webbrowser.open(url)
    else:
        # Here the address would be on the browser's command line, which every account can read.
        path = private_folder() / f"open-{identity}.html"
        _write_private(path, f'<!doctype html>\n<meta http-equiv="refresh" content="0; url={url}">\n')
        webbrowser.open(path.as_uri())


def private_folder() -> Path:
    """In the user's home, since a run's folder may be shared."""
    folder = Path(os.environ.get("XDG_STATE_HOME") or "~/.local/state").expanduser().resolve() / "gazerange"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.chmod(0o700)
    return folder


def _write_private(path: Path, text: str) -> None:
    write_text(path, text)
    path.chmod(0o600)
