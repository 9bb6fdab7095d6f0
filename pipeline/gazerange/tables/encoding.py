"""The encodings that Excel saves tables in, and the text that cannot be trusted in one of them."""

import codecs
import re

from bs4.dammit import UnicodeDammit

# Latin-1 takes any bytes, so that a column which nobody reads stops nothing.
WESTERN = ("cp1252", "latin-1")
NOT_WESTERN = "is neither Unicode nor plainly Western European text. Save the file again as 'CSV UTF-8'."

# Left out: Š, Ž, Ÿ and Õ, where a Mac has ä, é, ü and its apostrophe; ð, ý and þ, which Turkish replaces.
_LETTERS = "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÖØÙÚÛÜßàáâãäåæçèéêëìíîïñòóôõöøùúûüœ"
_MARKS = "\u2018\u2019“”„«»\u2013—…•€£§°±×÷²µ½ºª¿¡"
_NOT_ASCII = r"[^\x00-\x7f\xa0]"
_SIGNS_OF_ANOTHER_ENCODING = [
    rf"[^\x00-\x7f\xa0{_LETTERS}{_MARKS}]",
    # Cyrillic, Greek and East Asian text comes out as runs of accented letters and marks.
    rf"{_NOT_ASCII}{{3}}|(?<![A-Za-z]){_NOT_ASCII}{{2}}(?![A-Za-z])",
    rf"[ÂÃ][{_MARKS}\xa0]",  # UTF-8 among other bytes
    # A Mac's accented letters, and Polish ones, come out as marks within a word.
    rf"[A-Za-z](?!\u2019)[{_MARKS}][A-Za-z]|[A-Za-z][\u2018—•§¿]|[…€£][A-Za-z]|[a-z][À-ÖØ-Ü]|œ(?![iu])",
    r"[A-Za-z]{2}\u2019(?!(s|t|d|ll|re|ve)\b)[a-z]",
    r"ø[áí]|áè",  # Czech ř and č
]
_GARBLED = re.compile("|".join(_SIGNS_OF_ANOTHER_ENCODING))


def encoding_of(data: bytes) -> str:
    """What a byte-order mark says, or else the first of these that fits."""
    if not data.removeprefix(codecs.BOM_UTF8):
        return "utf-8"  # the library takes empty text for a failure, and logs a warning
    return UnicodeDammit(data, user_encodings=["utf-8", *WESTERN]).original_encoding or "utf-8"


def is_garbled(text: str, encoding: str) -> bool:
    """Excel's plain CSV does not name its code page, and any other one decodes as cp1252 too."""
    return encoding in WESTERN and not text.isascii() and bool(_GARBLED.search(text))
