"""The codes that stand for names, and the user's file that says which is which."""

from collections.abc import Callable
from itertools import count
from pathlib import Path
from string import ascii_uppercase

import pandas as pd

from gazerange.outputs import check_output, table_with
from gazerange.privacy.scrubber import Scrubber
from gazerange.privacy.words import is_code
from gazerange.tables import Column, read_table, write_table

# The first release's key of a comparison has the second header, and each kind only within the code.
HEADERS = ("code,name,kind", "in_report,name")
COLUMNS = {
    "code": Column(["code", "in_report"], "text"),
    "name": Column(["name"], "text"),
    "kind": Column(["kind"], "text", required=False),
}
PEOPLE = ("participant", "wearer", "annotator")


class Key:
    """Codes already in the file keep their meaning, so that what was shared earlier can still be read."""

    def __init__(self, path: Path) -> None:
        check_key_file(path)
        self.path = path
        self._codes: dict[tuple[str, str], str] = {}
        if path.exists():
            for row in read_table(path, COLUMNS).to_dict("records"):
                self._codes[row.get("kind") or row["code"].partition(" ")[0], row["name"]] = row["code"]
        self._saved = dict(self._codes)

    def code(self, kind: str, name: str, new_code: Callable[[], str] | None = None) -> str:
        """Ids such as P7 are kept. Others get letters, which nobody takes for the study's own numbers."""
        if not name.strip() or is_code(name):
            return name
        if (kind, name.strip()) not in self._codes:
            taken = set(self._codes.values())
            codes = (new_code() if new_code else f"{kind} {_letters(position)}" for position in count())
            self.add(kind, name, next(code for code in codes if code not in taken))
        return self._codes[kind, name.strip()]

    def add(self, kind: str, name: str, code: str) -> None:
        """Enter a code that was chosen elsewhere."""
        if name.strip() and not is_code(name):
            self._codes[kind, name.strip()] = code

    def codes(self, *kinds: str) -> dict[str, str]:
        """By name."""
        return {name: code for (kind, name), code in self._codes.items() if kind in kinds}

    def scrubber(self) -> Scrubber:
        """For every person in the key."""
        return Scrubber(self.codes(*PEOPLE))

    def save(self) -> Path | None:
        """Returns the file, if anything has a code."""
        if self._codes != self._saved:
            rows = [(code, name, kind) for (kind, name), code in self._codes.items()]
            write_table(self.path, pd.DataFrame(rows, columns=list(COLUMNS)))
            self._saved = dict(self._codes)
        return self.path if self._codes else None


def check_key_file(path: Path) -> None:
    check_output(path, table_with(*HEADERS))


def _letters(position: int) -> str:
    rest, last = divmod(position, len(ascii_uppercase))
    return (_letters(rest - 1) if rest else "") + ascii_uppercase[last]
