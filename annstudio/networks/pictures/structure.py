"""The network itself, read from its stages: a diagram, and the weights as tables."""

from dataclasses import replace

import numpy as np

from annstudio.core.figures import Choice, Diagram, Options, Page, Picture, Sheet, Units
from annstudio.core.text import Text, msg
from annstudio.networks.base import Trained
from annstudio.numerics.stages import Activate, Affine, Distance


def diagram_picture(trained: Trained) -> Picture:
    return Picture(msg("Network"), lambda: diagram(trained))


def diagram(trained: Trained) -> Diagram:
    columns = [Units(msg("inputs"), len(trained.inputs.units), names=trained.inputs.units)]
    for stage in trained.stages:
        if isinstance(stage, Affine | Distance):
            columns.append(Units("purelin", len(stage.weights), stage.weights))
        elif isinstance(stage, Activate) and stage.transfer != "purelin":
            columns[-1] = replace(columns[-1], title=stage.transfer)
    if columns[-1].count == len(trained.targets.units):
        columns[-1] = replace(columns[-1], names=trained.targets.units)
    return Diagram(columns)


def weights_page(trained: Trained, options: Options) -> Page:
    """One table at a time, since a layer can be wide."""
    layers = [stage for stage in trained.stages if isinstance(stage, Affine)]
    titles = [msg("Hidden layer {n}", n=number) for number in range(1, len(layers))] + [msg("Output layer")]
    chosen = Choice.of(options, "layer", msg("Layer"), titles)

    def names(column: Units) -> list[Text]:
        return list(column.names) or [msg("unit {n}", n=number + 1) for number in range(column.count)]

    def draw() -> Sheet:
        before, own = diagram(trained).columns[chosen.value : chosen.value + 2]
        layer = layers[chosen.value]
        return Sheet(
            [*names(before), msg("bias")],
            [*layer.weights.T, layer.bias],
            names(own),
            digits=6,
            caption=msg("These weights act on the coded and scaled values."),
            controls=[chosen],
        )

    return Page(msg("Weights"), [Picture(msg("Weights"), draw), Picture(msg("Scaling"), lambda: _scaling(trained))])


def _scaling(trained: Trained) -> Sheet:
    return Sheet(
        [msg("centre"), msg("spread")],
        list(np.hstack([trained.inputs.scaling, trained.targets.scaling])),
        [*trained.inputs.units, *trained.targets.units],
        digits=6,
        caption=msg("scaled = (value − centre) / spread. A category is 1 where it applies, else 0."),
    )
