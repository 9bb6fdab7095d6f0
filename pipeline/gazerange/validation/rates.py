"""A share that keeps its numerator and denominator."""

from typing import Self

from pydantic import BaseModel

from gazerange.display import percent, ratio


class Rate(BaseModel):
    numerator: int
    denominator: int
    rate: float | None  # None where the denominator is 0

    @classmethod
    def of(cls, numerator: float, denominator: float) -> Self:
        rate = ratio(numerator, denominator)
        return cls(numerator=int(numerator), denominator=int(denominator), rate=rate)

    def __str__(self) -> str:
        return f"{percent(self.rate)} ({self.numerator:,}/{self.denominator:,})"
