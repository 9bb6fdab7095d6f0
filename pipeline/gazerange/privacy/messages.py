"""Making a warning fit to share. It may quote a path, a file's name or a user's own text."""

import re
from collections.abc import Iterable

from gazerange.privacy.words import is_neutral

PATH = re.compile(r"(?<![\w)\]])/\w|\\|\b[A-Za-z]:/")
FILE_NAME = re.compile(r"(\S+)\.[a-z][a-z0-9]{1,9}\b", re.IGNORECASE)
# To the last closing mark, since the quoted text may hold such marks too.
QUOTATION = re.compile(r"(?<!\w)['\"“].*['\"”](?!\w)", re.DOTALL)
SENTENCE_END = re.compile(r"(?<=\.) (?=\S)")
WITHHELD = "Details that may hold a name are left out: `gazerange check` gives them."


def shareable(message: str, video_names: Iterable[str] = ()) -> str:
    """Nothing marks where a path with spaces ends, so the message stops at the sentence with the first."""
    for name in video_names:
        if message.startswith(name):
            message = "The video" + message.removeprefix(name)
    message = QUOTATION.sub(lambda quoted: quoted[0] if is_neutral(quoted[0]) else "'…'", message)
    kept: list[str] = []
    for sentence in SENTENCE_END.split(message):
        if PATH.search(sentence) or not all(map(is_neutral, FILE_NAME.findall(sentence))):
            return " ".join([*kept, WITHHELD])
        kept.append(sentence)
    return message
