"""ART1's templates, and its search for one row's cluster."""

import re
from collections.abc import Sequence

import numpy as np

from annstudio.core.arrays import Array, Indices
from annstudio.core.figures import Axis, Figure, Image, Labels, Notice, Page, Picture, Plot, Sheet, Slider
from annstudio.core.text import msg, percent
from annstudio.networks.base import Scene

_PIXEL = re.compile(r"r(\d{1,2})c(\d{1,2})")
_MOST_SHOWN = 40
_MOST_NAMED = 8


def templates_picture(scene: Scene, z: Array) -> Picture:
    def draw() -> Plot:
        names = scene.inputs.units
        if (pixels := _pixels(names)) is not None:
            return _gallery(z, pixels)
        across = Axis(names=names) if len(names) <= _MOST_NAMED else Axis(msg("input"), whole=True)
        left = -0.5 if across.names else 0.5
        return Plot(
            [Image(z, (left, left + len(names), 0.5, len(z) + 0.5), "ink", (0, 1))],
            across,
            Axis(msg("cluster"), whole=True, inverted=True),
            caption=msg("A template holds the ones that all rows of its cluster share."),
        )

    return Picture(msg("Templates"), draw)


def _pixels(names: Sequence[str]) -> Indices | None:
    """Each input's row and column, if all are named like r2c5."""
    found = [match.groups() for name in names if (match := _PIXEL.fullmatch(name))]
    if len(found) < len(names):
        return None
    places = np.array(found, np.intp)
    return places - places.min(axis=0)


def _gallery(z: Array, pixels: Indices) -> Plot:
    shown = z[:_MOST_SHOWN]
    size = pixels.max(axis=0) + 1
    pitch = size + np.ceil(size * (0.45, 0.25)).astype(np.intp)
    across = min(len(shown), int(np.ceil(np.sqrt(2 * len(shown) * pitch[0] / pitch[1]))))
    corners = np.column_stack(np.divmod(np.arange(len(shown)), across)) * pitch
    sheet = np.full(corners.max(axis=0) + pitch, np.nan)
    for (top, left), template in zip(corners, shown, strict=True):
        sheet[top : top + size[0], left : left + size[1]] = 0
        sheet[top + pixels[:, 0], left + pixels[:, 1]] = template
    numbers = Labels(
        corners[:, 1] + size[1] / 2, corners[:, 0] + (size[0] + pitch[0]) / 2, [str(at + 1) for at in range(len(shown))]
    )
    caption = msg("A template holds the ones that all rows of its cluster share.")
    return Plot(
        [Image(sheet, (0, sheet.shape[1], 0, sheet.shape[0]), "ink", (0, 1)), numbers],
        Axis(hidden=True),
        Axis(hidden=True, inverted=True),
        equal=True,
        caption=caption if len(shown) == len(z) else msg("The first {n} of {all}.", n=len(shown), all=len(z)),
    )


def search_page(scene: Scene, z: Array, bottom_up: Array, vigilance: float) -> Page:
    train = scene.dataset.parts["train"]
    slider = Slider.of(scene.options, "row", msg("Training row"), 1, len(train.rows), 1)

    def search() -> Figure:
        p = train.x[slider.value - 1] > 0
        if not p.any():
            return Notice(msg("This row has no ones, so it matches nothing."), controls=[slider])
        strengths, matches = bottom_up @ p, z @ p / p.sum()
        order = np.argsort(-strengths.round(9), kind="stable")
        passes = matches[order] >= vigilance
        tried = order[: passes.argmax() + 1] if passes.any() else order
        outcomes = [msg("resonates") if passed else msg("reset") for passed in passes[: len(tried)]]
        return Sheet(
            [msg("cluster"), msg("strength"), msg("match"), msg("outcome")],
            [tried + 1, strengths[tried], [percent(match) for match in matches[tried]], outcomes],
            caption=msg("The strongest unit is tried first, until a match reaches {share}.", share=percent(vigilance)),
            controls=[slider],
        )

    return Page(msg("Templates"), [templates_picture(scene, z), Picture(msg("Search"), search, printed=False)])
