"""Drawing over time."""

from collections.abc import Sequence

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.figures import Axis, Layer, Plot
from annstudio.core.table import is_date
from annstudio.core.text import Text
from annstudio.data.series.dataset import SeriesDataset
from annstudio.networks.base import Scene


def series_of(scene: Scene) -> SeriesDataset:
    assert isinstance(scene.dataset, SeriesDataset)
    return scene.dataset


def on_axis(times: Array) -> Array:
    return (times - np.datetime64(0, "s")) / np.timedelta64(1, "s") if is_date(times) else times


def time_plot(layers: Sequence[Layer], name: str, times: Array, label: Text, caption: Text = "") -> Plot:
    """The layers' x values come from `on_axis`."""
    return Plot(layers, Axis(name, dates=is_date(times)), Axis(label), caption=caption)
