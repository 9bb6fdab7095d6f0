"""`gazerange agreement`: Krippendorff's alpha for any table of ratings."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from gazerange.arguments import as_list, as_paths
from gazerange.errors import InputError, suggestion
from gazerange.labels import DISTANCES, plain_word
from gazerange.runs.manual import manual_label
from gazerange.validation.alpha import LEVELS, Level, Reliability, reliability
from gazerange.validation.rater_columns import NUMBER
from gazerange.validation.rating_tables import place_of, read_long, read_wide
from gazerange.validation.references import MISSING_WORDS

NO_ANSWER = re.compile(r"\?+|--+|n\.a|#[a-z/0]+[!?]")  # the last is a spreadsheet's error, such as #REF!
THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


class Agreement(Reliability):
    level: Level  # of `alpha`
    raters: int
    rater_names: list[str]
    ratings: int
    categories: int
    alpha_by_level: dict[Level, float | None]  # every level that these ratings allow


def agreement(
    files: str | Path | Sequence[str | Path],
    *,
    level: Level = "nominal",
    unit: str | Sequence[str] = (),
    rater: str | Sequence[str] = (),
    label: str | None = None,
    keep: Literal["first", "last"] | None = None,
    order: Sequence[str] = (),
) -> Agreement:
    """A wide table has a column per rater and a row per unit; giving `label` reads a long one.

    `keep` settles a unit that one rater rated twice. `order` lists the categories, lowest first.
    """
    if level not in LEVELS:
        raise InputError(f"no level '{level}'. {suggestion(level, LEVELS)}")
    paths = as_paths(files)
    if not paths or len({path.resolve() for path in paths}) < len(paths):
        raise InputError("give one or more files, each once")
    unit, rater = (list(dict.fromkeys(as_list(names))) for names in (unit, rater))
    ratings = read_long(paths, unit, rater, label) if label else read_wide(paths, unit, rater)
    ratings = _without_repeats(ratings.assign(person=ratings["rater"].str.lower()), keep)
    ratings["value"] = ratings["cell"].map(_values(ratings["cell"].unique()))
    ratings = ratings[ratings["value"].notna()]
    if ratings.empty:
        raise InputError(f"{paths[0]}: no ratings.")

    category, categories = pd.factorize(ratings["value"])
    scales = _scales(list(categories), order)
    if level not in scales:
        word = next(value for value in categories if isinstance(value, str))
        found = ratings[ratings["value"] == word].iloc[0]
        remedy = " Rank the words with --order." if level == "ordinal" else ""
        raise InputError(f"{place_of(found)}: {level} alpha needs numbers, not '{found['cell']}'.{remedy}")
    if not order:
        _refuse_doubtful_words(ratings, list(categories))
    units = pd.factorize(ratings["unit"])[0]
    names = ratings.drop_duplicates("person")["rater"].tolist()
    results = {
        each: reliability(units, np.array(scale, dtype=np.float64)[category], len(names), each)
        for each, scale in scales.items()
    }
    return Agreement(
        **dict(results[level]),
        level=level,
        raters=len(names),
        rater_names=names,
        ratings=len(ratings),
        categories=len(categories),
        alpha_by_level={each: result.alpha for each, result in results.items()},
    )


def _refuse_doubtful_words(ratings: pd.DataFrame, categories: list[float | str]) -> None:
    """`None` among numbers, or `?` anywhere, could be a missing rating or a category of its own."""
    words = [value for value in categories if isinstance(value, str)]
    among_numbers = len(words) < len(categories)
    # Tables that were pasted together repeat a header, in its own column only.
    headers = set(map(plain_word, ratings["header"].unique()))
    cells = ratings[ratings["value"].isin(headers)]
    columns_of = cells.groupby("value")["header"].unique()
    repeated_headers = {word for word, names in columns_of.items() if set(map(plain_word, names)) == {word}}
    for word in words:
        if among_numbers or NO_ANSWER.fullmatch(word) or word in repeated_headers:
            found = ratings[ratings["value"] == word].iloc[0]
            raise InputError(
                f"{place_of(found)}: '{found['cell']}' in column '{found['header']}' is unlike the other "
                "ratings. If it is no rating, empty such cells. If it is a category, list every category "
                "with --order."
            )


def _without_repeats(ratings: pd.DataFrame, keep: Literal["first", "last"] | None) -> pd.DataFrame:
    if keep:
        return ratings.drop_duplicates(["unit", "person"], keep=keep)
    if len(repeats := ratings[ratings.duplicated(["unit", "person"])]):
        first = repeats.iloc[0]
        raise InputError(
            f"{first['file']}: {first['rater']} rated the unit ({first['unit']}) twice "
            f"(repeats in all: {len(repeats)}). Give --keep last to use the later ratings, "
            "or another --unit if these are different units."
        )
    return ratings


def _values(cells: Sequence[str]) -> dict[str, float | str | None]:
    """What each cell means: 2, 2.0 and 2,0 are one number, and Head and head one word."""
    words = {cell: plain_word(cell) for cell in cells}
    given = {word for word in words.values() if word not in MISSING_WORDS}
    if given & set(DISTANCES) and all(manual_label(word, DISTANCES) for word in given):
        words = {cell: manual_label(word, DISTANCES) or "" for cell, word in words.items()}
    with_comma = [word for word in given if "," in word and NUMBER.fullmatch(word)]
    if with_comma and all(THOUSANDS.fullmatch(word) for word in with_comma):
        raise InputError(
            f"the rating '{min(with_comma)}' could be a decimal or thousands. Use a decimal point."
        )
    return {cell: _value(word) for cell, word in words.items()}


def _value(word: str) -> float | str | None:
    if word in MISSING_WORDS or word == "skip":
        return None
    return float(word.replace(",", ".")) if NUMBER.fullmatch(word) else word.removesuffix(".")


def _scales(categories: list[float | str], order: Sequence[str]) -> dict[Level, Sequence[float]]:
    """Where each category lies, at each level that has a meaning for them."""
    scales: dict[Level, Sequence[float]] = {"nominal": range(len(categories))}
    numbers = [value for value in categories if isinstance(value, float)]
    if len(numbers) == len(categories):
        scales |= {"ordinal": numbers, "interval": numbers}
    meanings = _values(order or DISTANCES).values()
    rank_of = {value: rank for rank, value in enumerate(meanings)}
    if unranked := [value for value in categories if value not in rank_of]:
        if order:
            raise InputError(f"--order leaves out '{unranked[0]}'")
    else:
        scales["ordinal"] = [rank_of[value] for value in categories]
    return scales
