from pathlib import Path
from typing import Annotated, Literal

import typer

import gazerange
from gazerange.display import decimal
from gazerange_flows.terminal import JsonFlag, print_json, stdout


def command(
    files: Annotated[list[Path], typer.Argument(metavar="FILE", help="Tables of ratings.")],
    level: Annotated[
        Literal["nominal", "ordinal", "interval"],
        typer.Option(case_sensitive=False, help="How ratings differ."),
    ] = "nominal",
    unit: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="What identifies a unit; repeatable.")
    ] = None,
    rater: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN", help="Long table: who rated (default: the file). Wide: a rater; repeatable."
        ),
    ] = None,
    label: Annotated[str | None, typer.Option(metavar="COLUMN", help="The ratings of a long table.")] = None,
    keep: Annotated[
        Literal["first", "last"] | None, typer.Option(help="Which rating counts where one was repeated.")
    ] = None,
    order: Annotated[
        str,
        typer.Option(
            metavar="LOW,...,HIGH",
            help="Every category in order: ranks words, and lets them mix with numbers.",
        ),
    ] = "",
    as_json: JsonFlag = False,
) -> None:
    """Krippendorff's alpha for any table of ratings.

    A wide table has a column per rater and a row per unit. A long one takes --unit, --rater and --label.
    """
    result = gazerange.agreement(
        files,
        level=level,
        unit=unit or (),
        rater=rater or (),
        label=label,
        keep=keep,
        order=order.split(",") if order else (),
    )
    if as_json:
        return print_json(result)
    if result.alpha is None:
        stdout.print(f"Alpha is undefined: {result.alpha_undefined}.")
    else:
        others = [
            f"{name} {decimal(alpha, 4)}" for name, alpha in result.alpha_by_level.items() if name != level
        ]
        stdout.print(
            f"Alpha ({level}): {decimal(result.alpha, 4)}" + (f"; {', '.join(others)}" if others else "")
        )
    stdout.print(f"Raw agreement: {result.raw_agreement} of pairs of ratings")
    stdout.print(f"Units: {result.units:,}, of which {result.shared_units:,} have two or more ratings")
    stdout.print(f"Raters: {result.raters} ({', '.join(result.rater_names)})")
    stdout.print(f"Ratings: {result.ratings:,}, with {result.categories:,} different values")
