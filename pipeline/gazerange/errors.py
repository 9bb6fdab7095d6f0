"""Errors that are shown to the user as one message, without a traceback."""

import difflib
from collections.abc import Iterable


class GazerangeError(Exception):
    """Some work failed. The message names the cause and what to do."""

    exit_status = 1


class InputError(GazerangeError):
    """An argument or a file cannot be used as it is."""

    exit_status = 2


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence offering the known word nearest to a mistyped one, or else all of them."""
    choices = list(known)
    if nearest := difflib.get_close_matches(word.lower(), choices, n=1):
        return f"Did you mean '{nearest[0]}'?"
    return f"Known: {', '.join(choices) or 'none'}."


def explain(error: Exception) -> str:
    """One line for the user about any error."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, GazerangeError):
        return str(error)
    cause = " ".join(str(error).split())
    return f"unexpected {type(error).__name__}: {cause} (--verbose shows the traceback)"


def extra_needed(extra: str) -> str:
    """A sentence on installing an extra. gazerange is not on PyPI, so pip needs its folder."""
    return f'In the folder that holds gazerange\'s README, run: python -m pip install ".[{extra}]"'
