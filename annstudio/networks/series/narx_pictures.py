"""A NARX network drawn with its delayed values as inputs."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from annstudio.core.figures import Diagram, Page, Picture, Sheet
from annstudio.core.text import Text, msg
from annstudio.data.coding import Coding, NumberCode
from annstudio.networks.base import Scene, Trained
from annstudio.networks.pictures.structure import diagram

if TYPE_CHECKING:
    from annstudio.networks.series.narx import Narx


def network_picture(network: "Narx", scene: Scene) -> Picture:
    def draw() -> Diagram:
        taps = Coding(tuple(NumberCode(name, 0, 1, 0, -1, 1) for name in _tap_names(network, scene)))
        drawn = diagram(Trained(*network.core_of(scene.weights), taps, scene.targets))
        if network.core == "linear" or not network.shortcut:
            return drawn
        if network.core == "bp" and network.hidden and drawn.columns[1].count > network.hidden[0]:
            return replace(drawn, caption=msg("The starts, side by side and averaged. A linear shortcut is added."))
        return replace(drawn, caption=msg("A linear shortcut also joins each input to the output."))

    return Picture(msg("Network"), draw)


def network_page(network: "Narx", scene: Scene) -> Page:
    def draw() -> Sheet:
        w, b = scene.weights["shortcut"], scene.weights["offset"]
        caption = msg("On the scaled values.")
        if scene.weights["least"].any():
            caption = msg("On the scaled values, after logarithms of the target were taken.")
        names: list[Text] = [*_tap_names(network, scene), msg("bias")]
        return Sheet(scene.targets.units, list(np.column_stack([w, b])), names, caption=caption)

    linear = [Picture(msg("Linear weights"), draw)] if network.shortcut or network.core == "linear" else []
    return Page(msg("Network"), [network_picture(network, scene), *linear])


def _tap_names(network: "Narx", scene: Scene) -> list[str]:
    lines = ((network.taps.own, scene.targets), (network.taps.outside, scene.inputs))
    return [
        f"{name} (t−{lag})" if lag else f"{name} (t)" for lags, coding in lines for lag in lags for name in coding.units
    ]
