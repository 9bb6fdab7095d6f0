"""How figures and tables are written for people, on a page or in the terminal."""

from collections.abc import Iterable
from typing import NamedTuple

UNDEFINED = "n/a"


class TextTable(NamedTuple):
    headers: list[str]
    rows: list[list[str]]
    title: str = ""
    text_columns: int = 1  # the first ones; the rest hold figures


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def formatted(value: float | None, form: str) -> str:
    return UNDEFINED if value is None else form.format(value)


def decimal(value: float | None, places: int = 3) -> str:
    return formatted(value, f"{{:,.{places}f}}")


def percent(share: float | None) -> str:
    return formatted(share, "{:.1%}")


def with_sd(mean: float | None, sd: float | None, places: int = 3) -> str:
    return decimal(mean, places) + ("" if sd is None else f" ({decimal(sd, places)})")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def listed(items: Iterable[str], conjunction: str = "and") -> str:
    *others, last = list(items) or [""]
    return f"{', '.join(others)} {conjunction} {last}" if others else last
