"""An axis with a few round ticks: numbers, powers of ten, dates or names."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QFontMetrics

from annstudio.core.arrays import Array
from annstudio.core.figures import Axis
from annstudio.gui.figures.date_ticks import WIDEST, date_ticks
from annstudio.gui.widgets import fitted

_MOST_NAMES = 24
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Ruler(pg.AxisItem):  # type: ignore[misc]
    def __init__(self, side: str) -> None:
        super().__init__(side, maxTickLength=4)
        self.name_pixels = 160
        self.about = Axis()
        self._dates: dict[float, str] = {}
        self.enableAutoSIPrefix(False)

    def tickValues(self, first: float, last: float, pixels: float) -> list[tuple[float, list[float]]]:
        low, high = sorted((first, last))
        room = max(2.0, pixels / (75 if self.orientation == "bottom" else 34))
        rough = (high - low) / room
        if not 1e-300 < rough < 1e300:
            return []
        if self.about.dates:
            if self.orientation == "bottom":
                wide = QFontMetrics(self.style["tickFont"]).horizontalAdvance(WIDEST)
                rough = (high - low) / max(2.0, pixels / wide)
                # A label at the very end would be cut off.
                high -= 0.3 * rough
            self._dates = date_ticks(low, high, rough)
            return [(1, list(self._dates))]
        if self.about.log and 0.7 < high - low < 2.5:
            decades = np.arange(np.floor(low), high)[:, None]
            ticks = (decades + np.log10([1, 2, 5] if room > 3 * (high - low) else [1, 3])).ravel()
            return [(1, [tick for tick in ticks.tolist() if low <= tick <= high])]
        if self.about.log and high - low <= 0.7:
            return [(1, np.log10(_round_ticks(10**low, 10**high, (10**high - 10**low) / room)).tolist())]
        if self.about.log or self.about.whole or self.about.names:
            rough = 1 if 0 < len(self.about.names) <= _MOST_NAMES else max(rough, 1)
        if self.about.names and self.orientation == "left":
            # Where the names would overlap, some are left out.
            line = QFontMetrics(self.style["tickFont"]).ascent()
            rough = max(rough, np.ceil(line * (high - low) / max(pixels, 1)))
        return [(1, _round_ticks(low, high, rough).tolist())]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.about.dates:
            return [self._dates[value] for value in values]
        if names := self.about.names:
            metrics = QFontMetrics(self.style["tickFont"])
            room = self.width() / max(len(values), 1) - 4 if self.orientation == "bottom" else self.name_pixels
            room = max(room, metrics.horizontalAdvance("000"))
            return [fitted(names[int(value)], metrics, room) if 0 <= value < len(names) else "" for value in values]
        if self.about.log:
            return [
                "10" + f"{value:.0f}".translate(_SUPERSCRIPTS)
                if value % 1 == 0 and abs(value) > 3
                else f"{10**value:.4g}"
                for value in np.clip(values, -300, 300).tolist()
            ]
        return [f"{value + 0.0:.10g}" for value in values]


def _round_ticks(low: float, high: float, rough: float) -> Array:
    decade = 10 ** np.floor(np.log10(rough))
    step = decade * next(factor for factor in (1, 2, 5, 10) if factor * decade >= 0.8 * rough)
    return np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step
