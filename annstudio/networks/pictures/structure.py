"""The network itself, read from its stages: a diagram, and the weights as tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.figures import Choice, Diagram, Options, Page, Picture, Sheet, Units
from annstudio.core.text import Message, Text, msg, percent
from annstudio.data.coding import CategoryCode
from annstudio.networks.base import Trained
from annstudio.networks.pictures.responses import response
from annstudio.numerics.stages import ALONE, Activate, Affine, Average, Distance, Logarithm, Product, Stage

_MOST_COLUMNS = 40
_RADIAL_TITLES: dict[str, Text] = {"exp": "radbas", "softmax": "radbasn"}


@dataclass
class _Layer:
    """A stage with weights, the products that feed it if any do, and the column that it makes."""

    stage: Affine | Distance
    products: Product | None
    units: Units
    end: int = 0
    """How many stages lead up to its outputs."""


def diagram_picture(trained: Trained) -> Picture:
    return Picture(msg("Network"), lambda: diagram(trained))


def diagram(trained: Trained) -> Diagram:
    match stages := trained.stages:
        case [Average(shares=shares) as whole]:
            inputs, outputs = _inputs(trained), trained.targets.units
            members = Units(msg("members"), len(shares), np.ones((len(shares), inputs.count)))
            average = Units(msg("average"), len(outputs), np.tile(shares, (len(outputs), 1)), outputs)
            return Diagram([inputs, members, average], response=partial(_member_response, trained, whole))
    layers = _layers(trained, stages)
    columns = [_inputs(trained, stages), *(layer.units for layer in layers)]
    ends = [0, *(layer.end for layer in layers)]

    def respond(column: int, unit: int) -> Picture:
        return response(trained.inputs, stages[: ends[column]], unit, _unit_title(columns[column], unit))

    return Diagram(columns, response=respond)


def _member_response(trained: Trained, average: Average, column: int, unit: int) -> Picture:
    """A member is shown by its first output."""
    if column == 1:
        return response(trained.inputs, average.members[unit], 0, msg("Member {n}", n=unit + 1))
    names = trained.targets.units if column else trained.inputs.units
    return response(trained.inputs, [average] if column else [], unit, names[unit])


def _unit_title(column: Units, unit: int) -> Text:
    if not column.names:
        return msg("Unit {n} ({kind})", n=unit + 1, kind=column.title)
    return column.names[unit] if column.incoming is None else msg("Output “{name}”", name=column.names[unit])


def _inputs(trained: Trained, stages: Sequence[Stage] = ()) -> Units:
    names: list[Text] = list(trained.inputs.units)
    for column in stages[0].columns if stages and isinstance(stages[0], Logarithm) else ():
        names[column] = msg("log {name}", name=names[column])
    return Units(msg("input") if len(names) == 1 else msg("inputs"), len(names), names=names)


def _layers(trained: Trained, stages: Sequence[Stage]) -> list[_Layer]:
    layers: list[_Layer] = []
    products, before = None, len(trained.inputs.units)
    for count, stage in enumerate(stages, 1):
        if isinstance(stage, Product):
            products = stage
        elif isinstance(stage, Affine | Distance):
            title = msg("quadratic") if products else msg("distance") if isinstance(stage, Distance) else "purelin"
            incoming = _through(products, stage.weights, before) if products else stage.weights
            layers.append(_Layer(stage, products, Units(title, len(incoming), incoming)))
            products, before = None, len(incoming)
        elif isinstance(stage, Activate) and stage.transfer != "purelin" and layers:
            titles = _RADIAL_TITLES if isinstance(layers[-1].stage, Distance) else {}
            layers[-1].units = replace(layers[-1].units, title=titles.get(stage.transfer, stage.transfer))
        if layers and not products:
            layers[-1].end = count
    if layers and before == len(trained.targets.units):
        [first, *others] = trained.targets.codes
        # With one target, its classes need no "name=" before each.
        classes = first.levels if isinstance(first, CategoryCode) and not others and before > 2 else None
        layers[-1].units = replace(layers[-1].units, names=classes or trained.targets.units)
    return layers


def _through(products: Product, weights: Array, before: int) -> Array:
    """How much each unit leans on each unit before it, over all products that it is in, and signed by their sum."""
    factors = (products.left[:, None] == np.arange(before)) | (products.right[:, None] == np.arange(before))
    sizes = abs(weights) @ factors
    return np.copysign(sizes / np.maximum(sizes.max(axis=1, keepdims=True), 1e-300), weights @ factors)


def weights_page(trained: Trained, options: Options) -> Page:
    """One table at a time, since a layer can be wide."""
    stages: Sequence[Stage] = trained.stages
    controls = []
    if stages and isinstance(average := stages[0], Average):
        shares = [f"{at} ({percent(share)})" for at, share in enumerate(average.shares, 1)]
        controls.append(replace(Choice.of(options, "member", msg("Member"), shares), resets=("layer",)))
        stages = average.members[controls[0].value]
    layers = _layers(trained, stages)
    chosen = Choice.of(options, "layer", msg("Layer"), [_title(layers, at) for at in range(len(layers))])
    controls.append(chosen)

    def draw() -> Sheet:
        layer = layers[chosen.value]
        before = _names(layers[chosen.value - 1].units if chosen.value else _inputs(trained, stages))
        if isinstance(layer.stage, Distance):
            return replace(_centres(layer.stage, before, layer.units), controls=controls)
        return replace(_sums(layer.stage, _terms(layer.products, before), _names(layer.units)), controls=controls)

    return Page(
        msg("Weights"),
        [Picture(msg("Weights"), draw), Picture(msg("Scaling"), lambda: _scaling(trained))],
        printed=False,
    )


def _title(layers: Sequence[_Layer], at: int) -> Message:
    if isinstance(layers[at].stage, Distance):
        return msg("Centres") if layers[at].units.title in _RADIAL_TITLES.values() else msg("Prototypes")
    return msg("Output layer") if at == len(layers) - 1 else msg("Hidden layer {n}", n=at + 1)


def _names(column: Units) -> list[Text]:
    return list(column.names) or [msg("unit {n}", n=number + 1) for number in range(column.count)]


def _terms(products: Product | None, names: list[Text]) -> list[Text]:
    if products is None:
        return names
    return [
        names[left] if right == ALONE else msg("{left} × {right}", left=names[left], right=names[right])
        for left, right in zip(products.left, products.right, strict=True)
    ]


def _sums(stage: Affine, before: list[Text], own: list[Text]) -> Sheet:
    values, sources = np.column_stack([stage.weights, stage.bias]), [*before, msg("bias")]
    caption = msg("These weights act on the coded and scaled values.")
    if len(before) > max(_MOST_COLUMNS, len(own)):
        return Sheet(own, list(values), sources, digits=6, caption=caption)
    return Sheet(sources, list(values.T), own, digits=6, caption=caption)


def _centres(stage: Distance, before: list[Text], units: Units) -> Sheet:
    headers, columns, names = list(before), list(stage.weights.T), _names(units)
    caption = msg("In coded and scaled values. The unit nearest to a row wins.")
    if units.title in _RADIAL_TITLES.values():
        headers.append("b")
        columns.append(np.broadcast_to(stage.sharpness, units.count))
        caption = msg("In coded and scaled values. At distance d, a unit gives exp(−(b·d)²).")
    if np.any(stage.lift):
        headers.append(msg("rows"))
        columns.append(np.exp(np.broadcast_to(stage.lift, units.count)).round(9))
        caption = msg("{first} It counts once for each row that it stands for.", first=caption)
    if np.any(stage.stretch != 1):
        stretch = np.full(len(columns), np.nan)
        stretch[: len(before)] = stage.stretch
        columns, names = list(np.column_stack([stretch, columns])), [msg("stretch"), *names]
        caption = msg("{first} Each input's difference is multiplied by its stretch.", first=caption)
    return Sheet(headers, columns, names, digits=6, caption=caption)


def _scaling(trained: Trained) -> Sheet:
    codings = [coding for coding in (trained.inputs, trained.targets) if coding.codes]
    return Sheet(
        [msg("centre"), msg("spread")],
        list(np.hstack([coding.scaling for coding in codings])),
        [unit for coding in codings for unit in coding.units],
        digits=6,
        caption=msg("scaled = (value − centre) / spread. A category is 1 where it applies, else 0."),
    )
