"""The legend and colour bar, as a line of text under a plot, where they cover none of it."""

import html
import re

import numpy as np

from annstudio.core.figures import Band, Bars, Curve, Figure, Image, Layer, Plot, Points, Tiles
from annstudio.core.text import Text, number, tr
from annstudio.gui import theme
from annstudio.gui.figures.colours import coloured, limits_of

_MOST_ENTRIES = 12
_BETWEEN_HAN = re.compile("(?<=[\u4e00-\u9fff])(?=[\u4e00-\u9fff])")
_MARKS = {"area": "■", "dot": "●", "ring": "○", "cross": "✕", "diamond": "◆", "solid": "━", "faint": "─", "dashed": "╍"}


def key_html(figure: Figure) -> str:
    layers = figure.layers if isinstance(figure, Plot) else ()
    entries = [entry for layer in layers if (entry := _entry(layer))]
    if len(entries) > _MOST_ENTRIES:
        entries[_MOST_ENTRIES:] = [_joined(tr("and {n} more", n=len(entries) - _MOST_ENTRIES))]
    return "&nbsp;&nbsp; ".join([*entries, *([html.escape(str(figure.caption))] if figure.caption else [])])


def _entry(layer: Layer) -> str:
    if isinstance(layer, Image | Tiles) and layer.label:
        low, high = limits_of(layer)
        shades = coloured(np.linspace(low, high, 12), layer.scale, (low, high))
        bar = "".join(f'<span style="background:rgb({r},{g},{b})">&nbsp;</span>' for r, g, b, _ in shades)
        return f"{_joined(layer.label)}&nbsp;{number(low, 3)}&nbsp;{bar}&nbsp;{number(high, 3)}"
    if isinstance(layer, Curve | Points | Bars | Band) and layer.label:
        mark = _MARKS[
            layer.style if isinstance(layer, Curve) else layer.symbol if isinstance(layer, Points) else "area"
        ]
        colour = theme.current().colour(layer.colour).name()
        return f'<span style="color:{colour}">{mark}</span>&nbsp;{_joined(layer.label)}'
    return ""


def _joined(text: Text) -> str:
    whole = str(text)
    short = whole if len(whole) <= 30 else f"{whole[:16]}…{whole[-12:]}"
    # A line may break between any two Chinese characters, unless a word joiner stands between them.
    return html.escape(_BETWEEN_HAN.sub("\u2060", short)).replace(" ", "&nbsp;")
