"""How figures are written for people, on a page or in the terminal."""

UNDEFINED = "n/a"


def decimal(value: float | None, places: int = 3) -> str:
    return UNDEFINED if value is None else f"{value:,.{places}f}"


def percent(share: float | None) -> str:
    return UNDEFINED if share is None else f"{share:.1%}"
