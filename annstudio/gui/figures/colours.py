"""From values to colours."""

import numpy as np
from PySide6.QtGui import QColor

from annstudio.core.arrays import Array
from annstudio.core.figures import Image, Scale, Tiles
from annstudio.gui import theme

_VIRIDIS = ("#440154", "#414487", "#2a788e", "#22a884", "#7ad151", "#fde725")


def limits_of(layer: Image | Tiles) -> tuple[float, float]:
    if layer.limits:
        return layer.limits
    finite = layer.values[np.isfinite(layer.values)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
    return (-max(high, -low), max(high, -low)) if layer.scale == "diverging" else (low, high)


def coloured(values: Array, scale: Scale, limits: tuple[float, float]) -> Array:
    """RGBA bytes for each value. NaN is clear."""
    current, known = theme.current(), np.isfinite(values)
    if scale == "classes":
        table = _rgba(current.classes)
        colours = table[np.where(known, values, 0).astype(int) % len(table)]
    else:
        stops = {
            "sequential": _VIRIDIS,
            "diverging": (current.classes[5], current.hover, current.classes[0]),
            "ink": (current.hover, current.ink),
        }[scale]
        table = _rgba(stops)
        places = (np.where(known, values, limits[0]) - limits[0]) / (limits[1] - limits[0] or 1) * (len(table) - 1)
        colours = np.stack([np.interp(places, range(len(table)), channel) for channel in table.T], axis=-1)
    colours[~known] = 0
    return colours.astype(np.uint8)


def faded(colour: QColor, opacity: float) -> QColor:
    colour.setAlphaF(opacity)
    return colour


def _rgba(names: tuple[str, ...]) -> Array:
    return np.array([QColor(name).getRgb() for name in names])
