"""The pictures of a comparison or a search."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from annstudio.analysis.labels import labels_of, listed, setting_label, with_value
from annstudio.analysis.standings import Contender, Standings
from annstudio.core.arrays import Array
from annstudio.core.figures import (
    Axis,
    Choice,
    Curve,
    Figure,
    Labels,
    Layer,
    Notice,
    Options,
    Picture,
    Plot,
    Points,
    Tiles,
)
from annstudio.core.text import Text, msg, number

_MOST_ROWS = 8
_MOST_COLOURS = 10
_KEY_CHARACTERS = 110
"""A longer key would squeeze the plot above it flat."""
_MOST_CURVES = 30
_MOST_WRITTEN = 60
_WIDE = 30
"""Values that span this factor get a logarithmic axis."""

_WAITING = Notice(msg("No trial has finished."))


def standings_pictures(standings: Standings, options: Options) -> list[Picture]:
    pictures = []
    if standings.swept and _numbers(_values(standings, 0)) is not None:
        title = msg("Error against {setting}", setting=_swept(standings, 0))
        pictures.append(Picture(title, partial(_against_setting, standings)))
    else:
        pictures.append(Picture(msg("Error of each"), partial(_by_contender, standings)))
    if len(standings.swept) == 2:
        pictures.append(Picture(msg("Both settings"), partial(_heat_map, standings, options)))
    return [*pictures, Picture(msg("Learning curves"), partial(_learning_curves, standings))]


def _against_setting(standings: Standings) -> Figure:
    if not (networks := _scored(standings)):
        return _WAITING
    lines: dict[tuple[str, ...], list[Contender]] = {}
    for one in networks:
        if one.values[0] and one.network:
            lines.setdefault((one.network.key, *one.values[1:]), []).append(one)
    several = len({key for key, *_ in lines}) > 1
    settings = np.array([float(value) for value in _values(standings, 0)])
    layers: list[Layer] = []
    for colour, ((key, *second), own) in enumerate(lines.items()):
        own.sort(key=lambda one: float(one.values[0]))
        x, means = np.array([float(one.values[0]) for one in own]), np.array([one.mean for one in own])
        label = listed([*[key] * several, *(with_value(_swept(standings, -1), value) for value in second if value)])
        if len(lines) == 1:
            layers.append(Points(*_trials(own, x), "faint", msg("one trial"), size=5))
        layers += [Curve(x, means, colour, label or msg("average")), Points(x, means, colour, size=7)]
    unswept = [one for one in standings.contenders if one.errors.size and not (one.values and one.values[0])]
    shown = _near(unswept, networks)
    ends = np.array([settings.min(), settings.max()])
    for colour, one in enumerate(shown, len(lines)):
        layers.append(Curve(ends, np.full(2, one.mean), colour, one.name, "dashed"))
    across = Axis(_swept(standings, 0), log=_is_wide(settings, 20), whole=bool(np.all(settings == settings.round())))
    return Plot(layers, across, _error_axis(standings, [*networks, *shown]))


def _by_contender(standings: Standings) -> Figure:
    if not (networks := _scored(standings)):
        return _WAITING
    labels = _labels(standings, brief=True)
    best = _ranked(networks)[:_MOST_ROWS]
    rows = [*best, *_near([one for one in standings.contenders if one.errors.size and not one.network], best)]
    places, means = np.arange(len(rows), dtype=float), np.array([one.mean for one in rows])
    layers = [
        Points(*_trials(rows, places)[::-1], "faint", msg("one trial"), size=5),
        Points(means[: len(best)], places[: len(best)], 0, msg("average"), size=9),
        Points(means[len(best) :], places[len(best) :], "ink", msg("baseline") if rows != best else "", "diamond", 9),
    ]
    caption: Text = msg("The best {n} of {total}", n=len(best), total=len(networks)) if networks[len(best) :] else ""
    # Long names are cut short, and their ranks still tell them apart.
    ranked = [listed([f"{rank}.", labels[one]]) if one.network else labels[one] for rank, one in enumerate(rows, 1)]
    names = Axis(names=ranked, inverted=True)
    return Plot(layers, _error_axis(standings, rows), names, caption=caption)


def _heat_map(standings: Standings, options: Options) -> Figure:
    if not (cells := [one for one in _scored(standings) if all(one.values)]):
        return _WAITING
    titles = list(dict.fromkeys(one.name for one in standings.contenders if one.values and all(one.values)))
    choice = Choice.of(options, "kind", msg("Network"), titles)
    cells = [one for one in cells if one.name == titles[choice.value]]
    names = [_values(standings, at) for at in (0, 1)]
    x, y = (np.array([names[at].index(one.values[at]) for one in cells], float) for at in (0, 1))
    means = np.array([one.mean for one in cells])
    # Worst first, which makes the best blue. One wild cell must not leave all the others the same colour.
    limits = (float(min(means.max(), 3 * np.median(means))), float(means.min())) if cells else None
    layers: list[Layer] = [Tiles(x, y, means, scale="diverging", limits=limits, label=msg("Error"))]
    if limits and len(names[0]) * len(names[1]) <= _MOST_WRITTEN:
        layers.append(Labels(x, y, [number(mean, 3) for mean in means]))
    across, up = (Axis(_swept(standings, at), names=own) for at, own in enumerate(names))
    return Plot(layers, across, up, controls=[choice] if len(titles) > 1 else [])


def _learning_curves(standings: Standings) -> Figure:
    if not (networks := _scored(standings)):
        return _WAITING
    if not (best := _ranked([one for one in networks if len(one.curve) > 1])[:_MOST_CURVES]):
        return Notice(msg("These networks are designed in one step, so they have no learning curves."))
    labels = _labels(standings)
    lengths_so_far = np.cumsum([min(len(str(labels[one])), 30) for one in best[:_MOST_COLOURS]])
    coloured = int(np.sum(lengths_so_far <= _KEY_CHARACTERS))
    named = [one for one in networks if one in best[:coloured]]
    lengths = np.array([one.curve[-1, 0] for one in best])
    layers = [Curve(one.curve[:, 0], one.curve[:, 1], "faint", style="faint") for one in best[coloured:]]
    layers += [Curve(one.curve[:, 0], one.curve[:, 1], colour, labels[one]) for colour, one in enumerate(named)]
    mixed = len({type(one.network) for one in best}) > 1
    return Plot(
        layers,
        Axis(msg("Epoch"), log=_is_wide(lengths), whole=True),
        Axis(msg("Training error"), log=all(one.curve[:-1, 1].min() > 0 for one in best)),
        caption=msg("Each kind measures its training error in its own way.") if mixed else "",
    )


def _scored(standings: Standings) -> list[Contender]:
    return [one for one in standings.contenders if one.network and math.isfinite(one.mean)]


def _ranked(contenders: Sequence[Contender]) -> list[Contender]:
    return sorted(contenders, key=lambda one: one.mean)


def _labels(standings: Standings, brief: bool = False) -> dict[Contender, Text]:
    return dict(zip(standings.contenders, labels_of(standings.contenders, brief), strict=True))


def _near(others: Sequence[Contender], networks: Sequence[Contender]) -> list[Contender]:
    """Without those so far behind that the differences between the networks would be flattened."""
    worst = max(float(one.errors.max()) for one in networks)
    return [one for one in others if one.mean <= 2 * worst]


def _swept(standings: Standings, at: int) -> Text:
    return setting_label(standings.contenders, standings.swept[at])


def _values(standings: Standings, at: int) -> list[str]:
    return list(dict.fromkeys(one.values[at] for one in standings.contenders if one.values and one.values[at]))


def _numbers(values: Sequence[str]) -> Array | None:
    try:
        return np.array([float(value) for value in values]) if len(values) > 1 else None
    except ValueError:
        return None


def _trials(contenders: Sequence[Contender], places: Array) -> tuple[Array, Array]:
    errors = [one.errors for one in contenders]
    return np.repeat(places, [len(own) for own in errors]), np.concatenate(errors)


def _is_wide(values: Array, factor: float = _WIDE) -> bool:
    return bool(values.min() > 0 and values.max() > factor * values.min())


def _error_axis(standings: Standings, shown: Sequence[Contender]) -> Axis:
    return Axis(standings.measure, log=_is_wide(np.concatenate([one.errors for one in shown])))
