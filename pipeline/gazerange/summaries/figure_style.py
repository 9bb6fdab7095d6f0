"""What the figures share: their look, the names that they can show, and saving them."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, get_font

from gazerange.files import atomic_path
from gazerange.labels import Labels, label_colours
from gazerange.summaries.results import UNASSIGNED

WIDTH_IN = 7.0  # of a journal's page
FONT = "DejaVu Sans"  # which comes with Matplotlib
FONT_PT = 8
INK, GREY = "#1d2430", "#a3abb8"
MAX_NAME_LETTERS = 24
FORMATS = ("svg", "pdf")
CREATOR = "gazerange summarise"

_SETTINGS: dict[Any, Any] = {
    "font.sans-serif": [FONT, "Arial"],
    "font.size": FONT_PT,
    "axes.titlesize": FONT_PT + 1,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # a user's dollar signs stay as they are
    # Text stays text, which journals ask for and editors can change.
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "svg.hashsalt": CREATOR,  # the same summary gives the same file
}


def styled() -> AbstractContextManager[None]:
    """Figures are drawn and saved within this."""
    return matplotlib.rc_context(_SETTINGS)


def figure_names(names: Iterable[str], shown_as: Callable[[str], str] = str) -> dict[str, str]:
    """What figures call each. One that is too long, or that the font lacks, goes by its place in the list."""
    shown = {name: shown_as(name) for name in names}
    return {
        name: text if len(text) <= MAX_NAME_LETTERS and _letters_in_font().issuperset(text) else f"#{place}"
        for place, (name, text) in enumerate(shown.items(), 1)
    }


def colours_by_name(labels: Labels) -> dict[str, str]:
    """For each label as figures call it, and for unassigned, in a grey that shows as a thin line."""
    colours = {name: label_colours(labels)[label] for label, name in figure_names(labels).items()}
    return colours | {UNASSIGNED: GREY}


@cache
def _letters_in_font() -> frozenset[str]:
    return frozenset(map(chr, get_font(findfont(FONT)).get_charmap()))


def save_figure(figure: Figure, path: Path) -> None:
    undated = {"svg": "Date", "pdf": "CreationDate"}[path.suffix[1:]]
    with atomic_path(path) as scratch:
        figure.savefig(scratch, metadata={"Creator": CREATOR, undated: None})


def is_own_figure(path: Path) -> bool:
    return CREATOR.encode() in path.read_bytes()
