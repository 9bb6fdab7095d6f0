"""Knowing input files by their content, and noticing when one is replaced."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from gazerange.cache import Cache
from gazerange.errors import InputError
from gazerange.files import sha256_of

# Smaller files are read every time: that is quick, and they can change twice within one tick of the clock.
REMEMBERED_FROM_BYTES = 20 * 2**20

Versions = dict[Path, tuple[int, int]]  # each file's size and time of last change


def file_hash(path: Path, cache: Cache | None = None) -> str:
    """SHA-256. The cache remembers a large file's for as long as the file is untouched."""
    status = path.stat()
    if cache is None or status.st_size < REMEMBERED_FROM_BYTES:
        return sha256_of(path)
    key = ["sha256", path.name, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
    if (sha256 := cache.get(key)) is None:
        sha256 = sha256_of(path)
        with suppress(OSError):  # a run may be read from where it cannot be written
            cache.put(key, sha256)
    return sha256


def versions_of(paths: Iterable[Path]) -> Versions:
    statuses = {path: path.stat() for path in paths}
    return {path: (status.st_size, status.st_mtime_ns) for path, status in statuses.items()}


def check_unchanged(versions: Versions) -> None:
    """Call it after reading files and before keeping a result under their hashes."""
    for path, version in versions_of(versions).items():
        if version != versions[path]:
            raise InputError(
                f"{path}: changed while it was being read. Run the command again once it is in place."
            )
