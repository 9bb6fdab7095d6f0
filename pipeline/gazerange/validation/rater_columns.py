"""Which columns of a wide table are raters. Any other would give a wrong alpha, so a doubt is an error."""

import re
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

import pandas as pd

from gazerange.errors import InputError
from gazerange.labels import plain_word
from gazerange.validation.references import MISSING_WORDS

NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d\d?)?")
UNIT_HEADER = re.compile(
    r"#|unnamed.*|(.*[ _.])?(id|index|unit|item|case|subject|frame|fixation|trial|timestamp)", re.IGNORECASE
)
NOTES_HEADER = re.compile(r"(note|comment|remark)s?", re.IGNORECASE)
RATER_WORD = "(rater|coder|annotator|observer|judge)"
NUMBERED_RATER = re.compile(rf"{RATER_WORD}[ _.-]?(\d+|[a-z])|(obs|r|a|c)[ _.-]?\d+", re.IGNORECASE)
# Words in the headers of what is often kept beside ratings.
OTHER_WORD = re.compile(
    r"(time|timestamp|begin|start|end|stop|onset|offset|duration|date|ms|msec|sec|second|frame"
    r"|participant|subject|session|condition|group|block|task|trial|age|sex|gender|file|video|recording"
    r"|confidence|certainty|difficulty|mean|median|average|total|sum|count|diff|difference"
    r"|majority|consensus|final|auto|gold|truth|agree|agreement|match)s?"
)
MIN_ROWS_TO_JUDGE = 5
MIN_ROWS_TO_JUDGE_ORDER = 12
HOW_TO_SAY = "Name each rater's column with --rater, or the columns that identify a unit with --unit."
NEEDS_HEADER = "The table needs one header row, with a different name for each rater."


def rater_columns(path: Path, table: pd.DataFrame, unit: Sequence[str]) -> list[str]:
    """Every column but the ids and the notes, if those are plainly raters."""
    names = [
        name
        for name in table.columns
        if name not in unit
        and not NOTES_HEADER.fullmatch(name)
        and not (UNIT_HEADER.fullmatch(name) and table[name].is_unique)
    ]
    if not names:
        raise InputError(f"{path}: no column of ratings.")
    ratings = {name: cells for name in names if len(cells := _ratings(table[name]))}
    _refuse_long_table(path, ratings)
    _refuse_wrong_header_row(path, ratings)
    if all(map(NUMBERED_RATER.fullmatch, ratings)):
        return names
    if doubt := _doubt_from_headers(list(ratings)) or _doubt_from_ratings(ratings):
        raise InputError(f"{path}: {doubt}. {HOW_TO_SAY}")
    return names


def _ratings(cells: pd.Series) -> pd.Series:
    words = cells.map({cell: plain_word(cell) for cell in cells.unique()})
    return words[~words.isin(MISSING_WORDS | {"skip"})]


def _numbers(cells: pd.Series) -> pd.Series | None:
    """None for a column that is mostly words."""
    numbers = pd.to_numeric(cells.str.replace(",", "."), errors="coerce").dropna()
    return numbers if 2 * len(numbers) >= len(cells) else None


def _refuse_long_table(path: Path, ratings: dict[str, pd.Series]) -> None:
    for name, cells in ratings.items():
        if re.fullmatch(RATER_WORD, name, re.IGNORECASE) and len(ratings) > 1:
            others = pd.concat(other for other in ratings.values() if other is not cells)
            if not cells.isin(others).any():
                raise InputError(f"{path}: this is a long table. Give --unit, --rater and --label.")


def _refuse_wrong_header_row(path: Path, ratings: dict[str, pd.Series]) -> None:
    if not ratings:
        return
    uses = pd.concat(ratings.values()).value_counts()
    remedy = f"{NEEDS_HEADER} If it has that, name each rater with --rater."
    for name, cells in ratings.items():
        word = plain_word(name)
        if word in uses or word in MISSING_WORDS or (NUMBER.fullmatch(word) and _numbers(cells) is not None):
            raise InputError(f"{path}: the header '{name}' looks like a rating. {remedy}")
    first_row = [cells.get(0) for cells in ratings.values()]
    are_new_words = all(cell and uses[cell] == 1 and not NUMBER.fullmatch(cell) for cell in first_row)
    if are_new_words and len(first_row) > 1 and uses.max() > 1:
        shown = ", ".join(map(str, first_row))[:100]
        raise InputError(f"{path}: the first row of ratings ({shown}) looks like a header. {remedy}")


def _doubt_from_headers(names: list[str]) -> str | None:
    numbered = list(filter(NUMBERED_RATER.fullmatch, names))
    for name in names:
        words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)
        names_something_else = any(OTHER_WORD.fullmatch(word.lower()) for word in words)
        if (
            names_something_else
            or UNIT_HEADER.fullmatch(name)
            or (len(numbered) > 1 and name not in numbered)
        ):
            return f"'{name}' does not look like a rater"
    return None


def _doubt_from_ratings(ratings: dict[str, pd.Series]) -> str | None:
    """Raters of the same units use the same words, or numbers of the same size."""
    numbers = {name: _numbers(cells) for name, cells in ratings.items()}
    distinct = {name: cells.nunique() for name, cells in ratings.items()}
    for name, own in distinct.items():
        most_of_others = max((count for other, count in distinct.items() if other != name), default=own)
        names_rows = own >= MIN_ROWS_TO_JUDGE and own > 2 * most_of_others
        if names_rows or _counts_up(numbers[name]):
            return f"'{name}' does not look like a rater"
    for first, second in combinations(ratings, 2):
        ours, theirs = numbers[first], numbers[second]
        too_few = min(len(ratings[first]), len(ratings[second])) < MIN_ROWS_TO_JUDGE and len(ratings) == 2
        if ours is None and theirs is None:
            alike = too_few or _same_words(ratings[first], ratings[second])
        elif ours is not None and theirs is not None:
            alike = too_few or _same_size(ours, theirs)
        else:
            alike = False
        if not alike:
            return f"'{first}' and '{second}' do not look like two raters of the same thing"
    return None


def _counts_up(numbers: pd.Series | None) -> bool:
    """As times, row numbers and the numbers of blocks do."""
    if numbers is None or not numbers.is_monotonic_increasing or numbers.nunique() == 1:
        return False
    return len(numbers) >= (MIN_ROWS_TO_JUDGE if numbers.is_unique else MIN_ROWS_TO_JUDGE_ORDER)


def _same_words(ours: pd.Series, theirs: pd.Series) -> bool:
    return min(ours.isin(theirs).mean(), theirs.isin(ours).mean()) >= 0.5


def _same_size(ours: pd.Series, theirs: pd.Series) -> bool:
    return ours.min() <= theirs.median() <= ours.max() and theirs.min() <= ours.median() <= theirs.max()
