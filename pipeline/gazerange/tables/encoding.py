"""The encodings that Excel saves tables in, and the text that cannot be trusted in one of them."""

import codecs
import re
from collections.abc import Sequence

from bs4.dammit import UnicodeDammit

# Latin-1 takes any bytes, so that a column which nobody reads stops nothing.
WESTERN = ("cp1252", "latin-1")
NOT_WESTERN = "is neither Unicode nor plainly Western European text. Save the file again as 'CSV UTF-8'."

# Left out: Ÿ and Õ, where a Mac has ü and its apostrophe; ð, ý and þ, which Turkish replaces.
_LETTERS = "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÖØÙÚÛÜßàáâãäåæçèéêëìíîïñòóôõöøùúûüœŠšŽž"
_MARKS = "\u2018\u2019“”„«»\u2013—…•€£§°±×÷²µ½ºª¿¡"
_VOWEL = "[aeiouáéíóúAEIOUÁÉÍÓÚ]"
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
    # A Mac has vowels (ä, ö, é, û) where Š, š, Ž and ž are, so those must stand as consonants do.
    rf"(?<!{_VOWEL})[šž](?!{_VOWEL})|[a-z][ŠŽ]|[A-Z][ŠŽ][a-z]",
    rf"(?<!{_VOWEL})(?!Š[kpt])[ŠŽ](?!{_VOWEL}[A-Za-z])",
]
_GARBLED = re.compile("|".join(_SIGNS_OF_ANOTHER_ENCODING))
# The Central European code page has š and ž in the same places, and č, ć, ě, ř, ů, ň and ď in these.
_CARON, _CENTRAL_EUROPEAN = re.compile("[ŠšŽž]"), re.compile("[ÈèÆæÌìØøÙùÒòÏï]")


def encoding_of(data: bytes) -> str:
    """What a byte-order mark says, or else the first of these that fits."""
    if not data.removeprefix(codecs.BOM_UTF8):
        return "utf-8"  # the library takes empty text for a failure, and logs a warning
    return UnicodeDammit(data, user_encodings=["utf-8", *WESTERN]).original_encoding or "utf-8"


def first_garbled(texts: Sequence[str], encoding: str) -> str | None:
    """Excel's plain CSV does not name its code page, and any other one decodes as cp1252 too."""
    accented = [text for text in texts if not text.isascii()] if encoding in WESTERN else []
    has_carons = any(map(_CARON.search, accented))
    for text in accented:
        if _GARBLED.search(text) or (has_carons and _CENTRAL_EUROPEAN.search(text)):
            return text
    return None
