"""Writing files whole or not at all, and naming files by their content."""

import hashlib
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gazerange.errors import InputError

# Virus scanners, indexers and sync clients hold a file that has just been written for a moment.
REPLACE_PAUSES_S = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.6)


def replace(source: Path, target: Path) -> None:
    """Move `source` over `target` in one step, or else leave both as they were.

    Windows refuses while another program has either open. That stays a PermissionError, naming `target`.
    """
    for pause_s in REPLACE_PAUSES_S:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause_s)
    try:
        source.replace(target)
    except PermissionError as error:
        remedy = "If it is open in Excel or another program, close it and try again."
        raise PermissionError(
            error.errno, f"cannot be replaced, and is unchanged. {remedy}", str(target)
        ) from error


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` once the block ends without an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".partial-{uuid.uuid4().hex[:8]}{path.suffix}")
    try:
        yield scratch
        replace(scratch, path)
    except OSError as error:
        # A full disk names no file, and a refusal names the scratch file.
        if error.filename in (None, str(scratch)):
            error.filename = str(path)
        raise
    finally:
        # Windows cannot delete a file that is open, and that refusal would hide the first error.
        with suppress(OSError):
            scratch.unlink()


def write_text(path: Path, text: str) -> None:
    with atomic_path(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text. Save it again as UTF-8.") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
