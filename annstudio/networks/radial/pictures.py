"""The pictures of a radial network: centres and their reach, the bumps that add up to the fit, and the spread."""

from dataclasses import replace

import numpy as np

from annstudio.core.arrays import Array, thinned
from annstudio.core.figures import Axis, Choice, Curve, Figure, Image, Layer, Notice, Page, Picture, Plot, Points, Sheet
from annstudio.core.text import Message, Text, msg
from annstudio.data.coding import CategoryCode, NumberCode
from annstudio.networks.base import Scene
from annstudio.networks.pictures.fit import fit_picture, fit_plot, target_choice
from annstudio.networks.pictures.plane import Plane, span
from annstudio.networks.radial.spread import HALF_HEIGHT
from annstudio.numerics.distances import nearest
from annstudio.numerics.stages import Affine, Distance, forward

_MOST_CENTRES = 60
_MOST_RINGS = 12
_MOST_BUMPS = 30
_MOST_LISTED = 100
_MAP_STEPS = 60
_ROWS_FOR_A_MAP = 400
_CIRCLE = np.append(np.exp(1j * np.linspace(0, 2 * np.pi, 41)), complex(np.nan, np.nan))
_NO_UNITS = Notice(msg("There are no units yet, so the answer is the mean."))


def _near(scene: Scene) -> Distance | None:
    return first if isinstance(first := scene.stages[0], Distance) else None


def _reach(scene: Scene, near: Distance) -> Array:
    """units x coded inputs: how far from its centre a unit falls to one half, in the user's units."""
    spreads = HALF_HEIGHT / np.reshape(near.sharpness, (-1, 1)) / near.stretch * scene.inputs.scaling[1]
    return np.broadcast_to(spreads, near.weights.shape)


def centres_picture(scene: Scene) -> Picture:
    return Picture(fit_picture(scene).title, lambda: _centres(scene))


def _centres(scene: Scene) -> Plot:
    plot, plane = fit_plot(scene), Plane.of(scene)
    if (near := _near(scene)) is None:
        return plot
    shown = thinned(len(near.weights), _MOST_CENTRES)
    ringed = thinned(len(shown), _MOST_RINGS)
    places = plane.place(near.weights[shown])
    reach = _reach(scene, near)[shown[ringed]][:, [scene.inputs.heads[at].start for at in plane.shown]]
    if len(places) == 1:
        places.append(scene.targets.decode(scene.outputs(near.weights[shown]))[target_choice(scene).value])
        around = [np.array([-1, 1, np.nan]) * reach, np.array([0, 0, np.nan])]
    else:
        around = [_CIRCLE.real * reach[:, :1], _CIRCLE.imag * reach[:, 1:]]
    x, y = ((place[ringed, None] + offset).ravel() for place, offset in zip(places, around, strict=True))
    size, label = 11 if len(shown) <= 30 else 7, _some(msg("centres"), len(shown), len(near.weights))
    # A centre often sits on a row, whose class must still show.
    classes = scene.targets.heads[target_choice(scene).value].classes
    layers: list[Layer] = [
        Curve(x, y, "ink", _some(msg("reach"), len(ringed), len(near.weights)), "faint"),
        Points(places[0], places[1], "ink", label, "ring" if classes else "diamond", size),
    ]
    return replace(plot, layers=[*plot.layers, *layers])


def _some(what: Message, shown: int, count: int) -> Message:
    return what if shown == count else msg("{what} ({shown} of {count})", what=what, shown=shown, count=count)


def pages(scene: Scene) -> list[Page]:
    units = [Picture(msg("Centres"), lambda: _centres(scene), printed=False)]
    units.append(Picture(msg("The bumps that add up to the fit"), lambda: _bumps(scene)))
    spread = [Picture(msg("Choosing the spread"), lambda: _search(scene))]
    spread.append(Picture(msg("Spread along each input"), lambda: _spreads(scene)))
    return [Page(msg("Units"), units, [target_choice(scene)]), Page(msg("Spread"), spread)]


def _bumps(scene: Scene) -> Figure:
    *hidden, last = scene.stages
    if not hidden or not isinstance(last, Affine):
        return _NO_UNITS
    plane, target = Plane.of(scene), target_choice(scene).value
    line, code = replace(plane, shown=plane.shown[:1]), scene.targets.codes[target]
    head = scene.targets.heads[target]
    which = Choice.of(scene.options, "output", msg("Output"), scene.targets.units[head.units])
    output = head.start + which.value
    origin, scale = (values[output] for values in scene.targets.scaling)
    grid = line.grid(160)
    x, base = line.place(grid)[0], origin + scale * last.bias[output]
    bumps = forward(hidden, grid).T * (scale * last.weights[output])[:, None]
    heights = abs(bumps).max(axis=1)
    seen = np.flatnonzero(heights >= 0.05 * heights.max() * (len(bumps) > _MOST_BUMPS))
    shown = seen[thinned(len(seen), _MOST_BUMPS)]
    label = _some(msg("bumps"), len(shown), len(bumps))
    layers: list[Layer] = [
        *(Curve(x, base + bumps[unit], 3, label if unit == shown[0] else "") for unit in shown),
        Curve(x[[0, -1]], np.full(2, base), "faint", msg("base level"), "dashed"),
        Curve(x, base + bumps.sum(axis=0), "ink", msg("their sum")),
    ]
    notes: list[Text] = []
    if len(plane.shown) > 1:
        notes.append(msg("A slice: the other inputs are held at typical values."))
    elif isinstance(code, NumberCode):
        train = scene.dataset.drawn["train"]
        layers.insert(0, Points(line.place(train.x)[0], train.actual[target], "train"))
    if heights.max() > 10 * scale * np.ptp(scene.dataset.drawn["train"].t[:, output]):
        notes.append(msg("The bumps are far taller than their sum, and nearly cancel: a sign of a wide spread."))
    caption = msg("{first} {second}", first=notes[0], second=notes[1]) if len(notes) > 1 else next(iter(notes), "")
    return Plot(layers, line.axes[0], Axis(scene.targets.units[output]), caption=caption, controls=[which])


def _search(scene: Scene) -> Figure:
    if (tried := scene.weights.get("tried")) is None:
        return Notice(msg("No spreads were compared: the spread was given, or the rows are too few to leave one out."))
    spreads, errors, chosen = tried
    best = [int(chosen.argmax())]
    layers: list[Layer] = [
        Curve(spreads, errors, "validation"),
        Points(spreads, errors, "validation", msg("tried"), size=5),
        Points(spreads[best], errors[best], "ink", msg("chosen: {spread}", spread=spreads[best[0]]), "ring", 11),
    ]
    return Plot(
        layers,
        Axis(msg("spread, in scaled units"), log=True),
        Axis(msg("leave-one-out error"), log=bool(1e15 * errors.min() > errors.max() > 20 * errors.min())),
        caption=msg("Too narrow memorises the rows; too wide blurs them."),
    )


def _spreads(scene: Scene) -> Figure:
    if (near := _near(scene)) is None:
        return _NO_UNITS
    reach, scale = np.median(_reach(scene, near), axis=0), scene.inputs.scaling[1]
    caption = msg("How far from its centre a typical unit falls to one half.")
    if np.ptp(near.stretch):
        caption = msg("{first} The smaller its scaled spread, the more an input matters.", first=caption)
    return Sheet(
        [msg("scaled"), msg("in its own units")],
        [reach / np.where(scale, scale, np.nan), reach],
        scene.inputs.units,
        digits=3,
        caption=caption,
    )


def hidden_pages(scene: Scene) -> list[Page]:
    """The rows as the output layer sees them."""
    if (near := _near(scene)) is None:
        return []
    train, target = scene.dataset.drawn["train"], target_choice(scene)
    names = [msg("unit {n}", n=number + 1) for number in range(min(len(near.weights), _MOST_LISTED))]

    def activations() -> Array:
        return forward(scene.stages[:-1], train.x)[:, :_MOST_LISTED]

    def plane() -> Plot:
        across = Choice.of(scene.options, "unit across", msg("Across"), names)
        up = Choice.of(scene.options, "unit up", msg("Up"), names, min(1, len(names) - 1))
        x, y = activations()[:, [across.value, up.value]].T
        layers: list[Layer] = [Points(x, y, "train")]
        if isinstance(code := scene.targets.codes[target.value], CategoryCode):
            classes = train.actual[target.value]
            layers = [Points(x[classes == at], y[classes == at], at, level) for at, level in enumerate(code.levels)]
            last = scene.stages[-1]
            if len(names) == len(code.levels) == 2 and across.value != up.value and isinstance(last, Affine):
                output = scene.targets.heads[target.value].start
                layers.append(_border(last.weights[output, [across.value, up.value]], last.bias[output]))
        axes = [Axis(names[choice.value], limits=(-0.08, 1.08)) for choice in (across, up)]
        return Plot(layers, axes[0], axes[1], controls=[across, up])

    def table() -> Sheet:
        return Sheet(names, list(activations().T), [msg("row {n}", n=row + 1) for row in train.rows])

    shown = [Picture(msg("The hidden plane"), plane), Picture(msg("Activations on training rows"), table)]
    return [Page(msg("Hidden layer"), shown, [target], printed=False)]


def _border(w: Array, bias: float) -> Curve:
    """The line where w·a + bias is one half."""
    normal = complex(*w) or 1
    ends = (0.5 - bias) / normal.conjugate() + np.array([-2j, 2j]) * normal / abs(normal)
    return Curve(ends.real, ends.imag, "ink", msg("the output layer's border"), "dashed")


def maps_pages(scene: Scene) -> list[Page]:
    """For a number over two inputs: the table's values, the network's, and the difference."""
    target = target_choice(scene)
    code, parts = scene.targets.codes[target.value], scene.dataset.parts
    numbers = [one for one in scene.inputs.codes if isinstance(one, NumberCode)]
    if len(numbers) != 2 or len(scene.inputs.codes) != 2 or not isinstance(code, NumberCode):
        return []
    tested = "test" in parts and len(parts["test"].x) >= _ROWS_FOR_A_MAP
    part = parts["test" if tested else "train"]
    whose = (
        msg("Each point shows the nearest test row.") if tested else msg("Each point shows the nearest training row.")
    )
    plane = Plane.of(scene)

    axes = [Axis(one.name, limits=(one.low, one.high) if one.low < one.high else None) for one in numbers]

    def rows_learnt() -> Plot:
        across, up = plane.place(scene.dataset.drawn["train"].x)
        caption = msg("Errors are usually largest where rows are sparse.")
        return Plot([Points(across, up, "train", size=4)], axes[0], axes[1], caption=caption)

    def drawn(actual: int, fitted: int) -> Plot:
        rows, grid = part.take(thinned(len(part.x), 5000)), plane.grid(_MAP_STEPS)
        winners = nearest(grid, rows.x)[0]
        values = actual * rows.actual[target.value][winners]
        if fitted:
            values = values + scene.targets.decode(scene.outputs(rows.x[winners] if actual else grid))[target.value]
        values = values.reshape(_MAP_STEPS, _MAP_STEPS)
        if actual < 0:
            image = Image(values, plane.extent, "diverging", label=msg("fitted − actual"))
        else:
            image = Image(values, plane.extent, limits=span(code), label=code.name)
        return Plot([image], axes[0], axes[1], caption=whose if actual > 0 else "")

    maps = [
        Picture(msg("Actual"), lambda: drawn(1, 0)),
        Picture(msg("Fitted"), lambda: drawn(0, 1)),
        Picture(msg("Error"), lambda: drawn(-1, 1)),
        Picture(msg("Training rows"), rows_learnt),
    ]
    return [Page(msg("Maps"), maps, [target])]
