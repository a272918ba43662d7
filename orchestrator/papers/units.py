"""How a figure is written. Tables hold shares from 0 to 1; words give percentages."""

import math
from typing import NamedTuple

import numpy as np


class Unit(NamedTuple):
    name: str
    scale: float = 1
    suffix: str = ""
    least: float = -math.inf
    most: float = math.inf

    def number(self, value: float) -> str:
        """Three digits, or as many as tell it from the most that there can be."""
        digits = next((n for n in range(3, 9) if float(f"{value:.{n}g}") != self.most), 9)
        text = np.format_float_positional(value * self.scale + 0.0, digits, fractional=False, trim="-")
        return (f"{int(text):,}" if text.isdecimal() else text).replace("-", "\N{MINUS SIGN}")

    def words(self, value: float) -> str:
        return self.number(value) + self.suffix


SHARE = Unit("share", 100, "%", 0, 1)
CHANGE = Unit("relative change", 100, "%")
POINTS = Unit("difference of shares", 100, " pp", -1, 1)
TIMES = Unit("ratio", suffix="\N{MULTIPLICATION SIGN}", least=0)
SECONDS = Unit("seconds", suffix=" s", least=0)
NUMBER = Unit("number")
UNITS = {unit.name: unit for unit in (SHARE, CHANGE, POINTS, TIMES, SECONDS, NUMBER)}
