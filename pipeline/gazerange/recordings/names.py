"""Naming recordings so that each gets a folder of its own in a run, on any file system."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

# A run folder uses these itself.
TAKEN = {"manual", "corrections", "store", "analysis", "render", "validation", "run.json", "report.html"}


def unique_names(folders: Iterable[Path]) -> dict[str, Path]:
    """Each folder's own name or, where names clash, that name after as many parents as tell them apart."""
    depths = dict.fromkeys(sorted(set(folders)), 1)
    while True:
        names = {folder: _name(folder, depth) for folder, depth in depths.items()}
        uses = Counter([*TAKEN, *map(comparable, names.values())])
        clashing = [folder for folder, name in names.items() if uses[comparable(name)] > 1]
        if not (extendable := [folder for folder in clashing if depths[folder] < len(folder.parts) - 1]):
            break
        for folder in extendable:
            depths[folder] += 1
    # What still clashes differs only in letter case or drive, so parents do not help.
    for folder in clashing:
        number = 1
        while uses[comparable(name := f"{_name(folder, 1)}-{number}")]:
            number += 1
        names[folder], uses[comparable(name)] = name, 1
    return {name: folder for folder, name in names.items()}


def comparable(name: str) -> str:
    """macOS and Windows ignore letter case, and macOS also how accents and Hangul are composed."""
    return unicodedata.normalize("NFKC", name).casefold()


def _name(folder: Path, depth: int) -> str:
    return re.sub(r"[\\/]", "_", "_".join(folder.parts[1:][-depth:])) or "recording"
