"""Splitting text into words, and telling ids from text that could name someone."""

import re
import unicodedata
from collections.abc import Iterator

from text_unidecode import unidecode

# Longer numbers may be a student's or a telephone's. An anonymised copy's P has six digits.
CODE = re.compile(
    r"([a-z]|pp|vp|id|sub|subj|subject|participant|session|ses|device|coder|rater)?[-_ ]?\d{1,4}|p\d{6}",
    re.IGNORECASE,
)
# Words of study design and of trackers' files, which say nothing of who took part.
NEUTRAL_WORDS = frozenset(
    re.split(
        r"\s+",
        """recording task trial block session condition phase run participant subject wearer
        start begin end stop onset offset calibration validation baseline practice test rest
        near middle far indoor outdoor fixed varied distance
        gaze fixations blinks saccades events imu eye states scene world video timestamps""",
    )
)
LETTERS = re.compile(r"[^\W\d_]+")


def is_code(name: str) -> bool:
    """True for one id, such as P01, sub-07 or 12."""
    return bool(CODE.fullmatch(name.strip()))


def is_neutral(text: str) -> bool:
    """True for text made only of ids and neutral words, such as `P01_indoor` or `trial3.start`."""
    pieces = re.findall(r"[^\W_]+", text)
    return all(is_code(piece) or re.sub(r"\d{1,4}$", "", piece).lower() in NEUTRAL_WORDS for piece in pieces)


def folded(text: str) -> str:
    """Lower-case ASCII letters alone: Zoë becomes zoe, and Иван becomes ivan."""
    return re.sub("[^a-z]", "", unidecode(unicodedata.normalize("NFKC", text)).lower())


def word_spans(text: str) -> Iterator[tuple[int, int]]:
    """Runs of letters, split where a capital or another script begins, as in `AnnaWalk`."""
    # The vowel signs of Indic scripts and Thai are marks, which a pattern does not count as letters.
    marks_as_letters = "".join("a" if unicodedata.category(char)[0] == "M" else char for char in text)
    for run in LETTERS.finditer(marks_as_letters):
        start = run.start()
        for index in range(run.start() + 1, run.end()):
            before, char, after = text[index - 1], text[index], text[index + 1 : index + 2]
            new_word = char.isupper() and (before.islower() or after.islower())
            if new_word or is_unspaced(before) != is_unspaced(char):
                yield start, index
                start = index
        yield start, run.end()


def is_unspaced(char: str) -> bool:
    """Chinese, Japanese, Korean and Thai join a name to the words or particles around it."""
    return unicodedata.east_asian_width(char) == "W" or unicodedata.name(char, "").startswith("THAI")
