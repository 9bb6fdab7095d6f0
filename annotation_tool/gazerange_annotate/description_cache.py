"""Where `teach` keeps descriptions from one sitting to the next."""

import time
from contextlib import suppress

from gazerange.cache import Cache
from gazerange_annotate.secret import private_folder

KEPT_S = 30 * 24 * 3600


def description_cache() -> Cache:
    """They come from private video, so they expire, and stay out of folders that may be shared."""
    folder = private_folder() / "descriptions"
    for path in folder.glob("*/*.msgpack"):
        with suppress(OSError):  # another sitting may be using it, or have deleted it
            if time.time() - path.stat().st_mtime > KEPT_S:
                path.unlink()
    return Cache(folder)
