"""Keeping names out of a report. A participant is often known only by the wearer's name."""

import re
from collections.abc import Iterable, Mapping
from string import ascii_uppercase

import pandas as pd

from gazerange.comparison.sessions import UNITS, Claim

CODE = re.compile(r"[PSD]?[-_]?\d{1,4}", re.IGNORECASE)


class Pseudonyms:
    def __init__(self, sessions: Iterable[Claim]) -> None:
        claims = list(sessions)
        self.of = {unit: _codes(unit, {getattr(claim, unit) for claim in claims} - {""}) for unit in UNITS}

    def scrubbed(self, text: str) -> str:
        """The study's own words, with each participant's name replaced."""
        code_of = {name: code for name, code in self.of["participant"].items() if len(name) > 1}
        if not code_of:
            return text
        names = "|".join(map(re.escape, sorted(code_of, key=len, reverse=True)))
        # Only Latin letters continue a word: Korean joins its particles to the name.
        return re.sub(rf"(?<![A-Za-z0-9])({names})(?![A-Za-z0-9])", lambda found: code_of[found[0]], text)

    def key(self) -> pd.DataFrame:
        rows = [(code, name) for codes in self.of.values() for name, code in codes.items() if code != name]
        return pd.DataFrame(rows, columns=["in_report", "name"])


def _codes(unit: str, names: set[str]) -> Mapping[str, str]:
    """Ids such as P7 are kept. Others get letters, which nobody takes for the study's own numbers."""
    if all(map(CODE.fullmatch, names)):
        return {name: name for name in names}
    return {name: f"{unit} {_letters(position)}" for position, name in enumerate(sorted(names))}


def _letters(position: int) -> str:
    rest, last = divmod(position, len(ascii_uppercase))
    return (_letters(rest - 1) if rest else "") + ascii_uppercase[last]
