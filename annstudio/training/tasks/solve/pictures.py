"""The map, the matrix of neurons, and the list of stops."""

import numpy as np

from annstudio.core.figures import Axis, Curve, Image, Labels, Layer, Notice, Page, Picture, Plot, Points, Sheet
from annstudio.core.text import Text, msg
from annstudio.networks.stochastic.tours import legs, tour_length
from annstudio.training.tasks.solve.journey import Journey

_MOST_NAMED = 30
_MOST_NAMED_ROWS = 12


def tour_picture(journey: Journey) -> Picture:
    return Picture(msg("Tour"), lambda: _map(journey))


def neurons_picture(journey: Journey) -> Picture:
    def draw() -> Plot:
        count = len(journey.neurons)
        # Rows count from 1, as the stops do, so the names need a spare one at 0.
        names = ["", *journey.names] if count <= _MOST_NAMED_ROWS else []
        ends = (0.5, count + 0.5)
        return Plot(
            [Image(journey.neurons, (*ends, *ends), "ink", (0, 1), msg("output"))],
            Axis(msg("Stop##of a tour"), whole=True, limits=ends),
            Axis(msg("City"), whole=True, limits=ends, names=names, inverted=True),
        )

    return Picture(msg("Neurons"), draw)


def result_pages(journey: Journey) -> list[Page]:
    return [
        Page(msg("Tour"), [tour_picture(journey), Picture(msg("Stops in order"), lambda: _stops(journey))]),
        Page(msg("Neurons"), [neurons_picture(journey)], printed=False),
    ]


def _map(journey: Journey) -> Plot:
    places, tour = journey.places[:, :2], journey.tour
    if tour is None:
        shares = journey.neurons / journey.neurons.sum(axis=0)
        path = shares.T @ places
        caption = msg("No valid tour yet. The dashes join the places that the stops lean towards.")
    else:
        path = places[tour]
        caption = msg("A valid tour of length {length}.", length=tour_length(journey.distances, tour))
    closed = np.vstack([path, path[:1]])
    layers: list[Layer] = [
        Curve(closed[:, 0], closed[:, 1], "train", style="dashed" if tour is None else "solid"),
        Points(places[:, 0], places[:, 1], "validation", size=9),
    ]
    if len(places) <= _MOST_NAMED:
        # Names stand on the side away from the middle, where the tour seldom runs.
        lift = 0.07 * max(np.ptp(places[:, 1]), np.ptp(places[:, 0]) / 2)
        sides = np.where(places[:, 1] < places[:, 1].mean(), -1, 1)
        layers.append(Labels(places[:, 0], places[:, 1] + lift * sides, journey.names))
    across, up = journey.dataset.inputs.names[:2]
    return Plot(layers, Axis(across), Axis(up), equal=True, caption=caption)


def _stops(journey: Journey) -> Sheet | Notice:
    if (tour := journey.tour) is None:
        return Notice(msg("There is no valid tour yet."))
    table = journey.table(tour)
    headers: list[Text] = [msg("row"), *table, msg("to the next stop")]
    rows = journey.dataset.parts["train"].rows[tour] + 1.0
    return Sheet(headers, [rows, *table.values(), legs(journey.distances, tour)])
