"""Replacing known people's names in text, however they are spelt."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from gazerange.privacy.words import NEUTRAL_WORDS, folded, is_code, is_unspaced, word_spans

SEVERAL = "someone"  # for a name that two people share
PARTICLES = {"al", "bin", "da", "de", "del", "den", "der", "di", "dos", "du", "el", "la", "le", "van", "von"}
MIN_STEM_LETTERS = 4  # a shorter name with a letter added is too often another word
BETWEEN_NAMES = re.compile(r"[ _.,'\u2019-]{0,2}")


@dataclass
class _Mention:
    start: int
    end: int
    codes: set[str]  # of everyone whom it could mean
    is_name: bool = True  # an initial or a particle is one only next to a name


class Scrubber:
    """Blind to case, accents, separators and word order. Any one word of a name is enough."""

    def __init__(self, code_of: Mapping[str, str]) -> None:
        self._people = [_Person(name, code) for name, code in code_of.items() if not is_code(name)]

    def scrubbed(self, text: str) -> str:
        text = unicodedata.normalize("NFC", text)
        pieces, done = [], 0
        for mention in self._joined_mentions(text):
            if mention.is_name:
                code = min(mention.codes) if len(mention.codes) == 1 else SEVERAL
                pieces += [text[done : mention.start], code]
                done = mention.end
        return "".join([*pieces, text[done:]])

    def _joined_mentions(self, text: str) -> list[_Mention]:
        """Neighbouring words of one person's name become one mention, as in "Smith, Anna"."""
        joined: list[_Mention] = []
        for mention in self._mentions(text):
            last = joined[-1] if joined else None
            if last and last.codes & mention.codes and BETWEEN_NAMES.fullmatch(text, last.end, mention.start):
                is_name = last.is_name or mention.is_name
                joined[-1] = _Mention(last.start, mention.end, last.codes & mention.codes, is_name)
            else:
                joined.append(mention)
        return joined

    def _mentions(self, text: str) -> Iterator[_Mention]:
        for start, end in word_spans(text):
            if is_unspaced(text[start]):
                yield from self._within_word(text, start, end)
                continue
            word = folded(text[start:end])
            if codes := {person.code for person in self._people if person.is_named_by(word)}:
                yield _Mention(start, end, codes)
            # A lone lower-case letter is more often "a", or the "s" of "Anna's", than an initial.
            elif len(word) > 1 or text[start].isupper():
                codes = {person.code for person in self._people if word in person.minor_words}
                yield _Mention(start, end, codes, is_name=False)

    def _within_word(self, text: str, start: int, end: int) -> Iterator[_Mention]:
        while start < end:
            found = [
                (len(word), person.code)
                for person in self._people
                for word in person.unspaced_words
                if text.startswith(word, start)
            ]
            longest = max((length for length, _ in found), default=1)
            if found:
                yield _Mention(start, start + longest, {code for length, code in found if length == longest})
            start += longest


class _Person:
    def __init__(self, name: str, code: str) -> None:
        self.code = code
        name = unicodedata.normalize("NFC", name)
        written = [name[start:end] for start, end in word_spans(name)]
        self.unspaced_words = [word for word in written if is_unspaced(word[0])]
        # A Korean or Chinese given name follows a family name of one syllable, and a Japanese one of two.
        for word in list(self.unspaced_words):
            if len(word) > 2:
                self.unspaced_words += [word[-2:], word[:2]] if len(word) > 3 else [word[-2:]]

        words = [word for word in map(folded, [*written, *self.unspaced_words]) if word]
        main = [word for word in words if len(word) > 1 and word not in NEUTRAL_WORDS]
        main = [word for word in main if word not in PARTICLES] or main
        self.minor_words = {word[0] for word in words} | PARTICLES.intersection(words)
        self._word = re.compile("|".join(_forms(main, words))) if main else None

    def is_named_by(self, word: str) -> bool:
        return bool(self._word and self._word.fullmatch(word))


def _forms(main: list[str], words: list[str]) -> Iterator[str]:
    """Patterns for a folded word that names the person."""
    initial = f"[{''.join(word[0] for word in words)}]"
    for word in main:
        stem = _spellings(word)
        yield f"{initial}?{stem}({initial}|s)?" if len(word) >= MIN_STEM_LETTERS else stem
        # Two words of the name run together are it, whatever else is attached: zoemullerwalk.
        for other in set(words) - {word}:
            pair = f"({stem}{_spellings(other)}|{_spellings(other)}{stem})"
            if other in main:
                yield f".*{pair}.*"
            elif len(word) >= MIN_STEM_LETTERS:
                yield pair
    yield "".join(map(_spellings, words))


def _spellings(word: str) -> str:
    """Müller is also Mueller, Søren Soeren, and Åse Aase."""
    return re.sub(
        "(a)[ae]?(?=[^e])|([ou])e?(?=[^e])", lambda vowel: "a[ae]?" if vowel[1] else f"{vowel[2]}e?", word
    )
