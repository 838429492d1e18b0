"""The numbers behind a plot or a diagram, as a table."""

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.errors import TooLargeError
from annstudio.core.figures import Axis, Band, Bars, Diagram, Image, Labels, Layer, Plot, Tiles, Units
from annstudio.core.progress import checkpoint
from annstudio.core.table import Table, cell_text, is_text, texts, uniquely_named
from annstudio.core.text import msg, tr
from annstudio.files.csv_file import as_text, tab_separated

_MOST_COPIED = 500_000


def numbers_of(figure: Plot | Diagram) -> Table:
    """A row for each point of a plot, or for each weight of a diagram."""
    return _points(figure) if isinstance(figure, Plot) else _weights(figure)


def numbers_to_paste(table: Table) -> str:
    if table.rows * len(table) > _MOST_COPIED:
        raise TooLargeError(msg("{n} rows are too many for the clipboard. Save them as CSV.", n=table.rows))
    columns = [map(as_text if is_text(cells) else cell_text, cells) for cells in table.values()]
    return tab_separated([list(map(as_text, table)), *zip(*columns, strict=True)])


def _points(plot: Plot) -> Table:
    layers = [_cells(layer) for layer in plot.layers]
    names = [str(getattr(layer, "label", "")) or tr("series {n}", n=at) for at, layer in enumerate(plot.layers, 1)]
    counts = [len(layer["x"]) for layer in layers]
    headers = {
        "x": str(plot.x.label) or "x",
        "y": str(plot.y.label) or "y",
        "base": tr("base"),
        "low": tr("low"),
        "high": tr("high"),
        "value": tr("value"),
        "size": tr("size"),
        "text": tr("text"),
    }
    columns = [(tr("series"), np.repeat(texts(names), counts))]
    for key, header in headers.items():
        checkpoint()
        if any(key in layer for layer in layers):
            blank = texts([""]) if key == "text" else np.array([np.nan])
            cells = np.concatenate([layer.get(key, blank.repeat(n)) for layer, n in zip(layers, counts, strict=True)])
            columns.append((header, _as_ticked(cells, getattr(plot, key)) if key in ("x", "y") else cells))
    return Table(uniquely_named(columns))


def _cells(layer: Layer) -> dict[str, Array]:
    match layer:
        case Image(extent=(left, right, bottom, top)):
            rows, columns = layer.values.shape
            down, across = np.indices((rows, columns)) + 0.5
            x, y = left + across * (right - left) / columns, bottom + down * (top - bottom) / rows
            cells = {"x": x, "y": y, "value": layer.values}
        case Band():
            cells = {"x": layer.x, "low": layer.low, "high": layer.high}
        case Bars():
            along, across = "yx" if layer.sideways else "xy"
            cells = {along: layer.x, across: layer.height}
            cells |= {"base": np.broadcast_to(layer.base, len(layer.x))} if np.any(layer.base) else {}
        case Tiles():
            cells = {"x": layer.x, "y": layer.y, "value": layer.values}
            cells |= {} if layer.sizes is None else {"size": layer.sizes}
        case _:
            cells = {"x": layer.x, "y": layer.y}
    numbers = {key: np.asarray(values, float).ravel() for key, values in cells.items()}
    return numbers | ({"text": texts(layer.texts)} if isinstance(layer, Labels) else {})


def _as_ticked(values: Array, axis: Axis) -> Array:
    """Dates and names, where the axis shows those. Places between the names stay numbers."""
    known = np.isfinite(values)
    if axis.dates:
        dates = np.rint(np.where(known, values, 0) * 1000).astype(np.int64).astype("M8[ms]")
        return np.where(known, dates, np.datetime64("NaT", "ms"))
    places = np.rint(np.where(known, values, -1))
    if axis.names and np.all(~known | ((abs(places - values) < 0.5) & (places >= 0) & (places < len(axis.names)))):
        return texts([*axis.names, ""])[places.astype(int)]
    return values


def _weights(diagram: Diagram) -> Table:
    layers, sources, ends, weights = [np.empty(0)], [texts([])], [texts([])], [np.empty(0)]
    for at, (before, units) in enumerate(zip(diagram.columns, diagram.columns[1:], strict=False), 1):
        if units.incoming is not None:
            layers.append(np.full(units.incoming.size, float(at)))
            sources.append(np.tile(_unit_names(before), units.count))
            ends.append(np.repeat(_unit_names(units), before.count))
            weights.append(units.incoming.ravel())
    columns = {tr("layer"): layers, tr("from unit"): sources, tr("to unit"): ends, tr("weight"): weights}
    return Table({header: np.concatenate(parts) for header, parts in columns.items()})


def _unit_names(units: Units) -> Array:
    return texts(units.names or (tr("unit {n}", n=at + 1) for at in range(units.count)))
