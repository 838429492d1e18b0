"""Draws the gallery's pictures from the examples' own figures: python resources/make_pictures.py [NAME]..."""

import os
import sys
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from annstudio.analysis.standings_pictures import standings_pictures
from annstudio.core.figures import Axis, Image, Labels, Layer, Picture, Plot, Points, Sheet
from annstudio.examples import examples
from annstudio.examples.base import Example
from annstudio.gui import theme
from annstudio.gui.figures.plot_view import PlotView
from annstudio.gui.gallery_tile import PICTURE, picture_path
from annstudio.training.experiment import Experiment
from annstudio.training.live import live_pages

COLOURS = 96
USUAL = (
    "Output over the two inputs", "Tour", "Templates", "Paths on the energy surface",
    "Noisy probes, and what is recalled from them", "The net", "Prototypes", "Decision regions", "Fit",
    "Learning curves",
)  # fmt: skip
# The run and the title of its figure, where the first run's usual figure is not the telling one.
TELLING = {
    "linear-least-squares": (1, "Error surface"),
    "digits": (0, "Confusion matrix"),
    "bp-learning-rate": (2, "Mean squared error"),
    "bp-compression": (0, "Cross-entropy"),
    "committee": (1, "Predicted against actual"),
    "compare-hidden": (0, "Error against "),
    "bp-remedies-rows": (0, "Error of each"),
    "rbf-curve": (0, "The bumps that add up to the fit"),
    "rbf-xor": (0, "The hidden plane"),
    "rbf-regression": (0, "Predicted against actual"),
    "rbf-rastrigin": (0, "Fitted"),
    "competitive-conscience": (1, "Prototypes"),
    "som-iris": (0, "U-matrix"),
    "elman-envelope": (0, "Fit in time"),
    "adaptive-filter": (0, "Cleaned signal"),
    "identifier-plant": (0, "∂y/∂u against the input"),
    "rbf-identification": (0, "∂y/∂u in time"),
    "sunspots": (0, "Fit, one step ahead"),
    "water-demand": (0, "Rolling forecast"),
    "boltzmann-parity": (1, "Weights"),
}


def telling_plot(example: Example) -> Plot:
    run, title = TELLING.get(example.name, (0, None))
    pictures: list[Picture]
    if example.pages:
        pictures = [picture for page in example.pages({}) for picture in page.pictures]
    elif standings := example.compare():
        pictures = standings_pictures(standings, {})
    else:
        own = example.runs[run]
        experiment = Experiment(own.network, own.table(), own.setup, own.start)
        result = experiment.result(experiment.run(replays=True).train())
        trail = list(result.outcome.replay.values())
        pages = [*live_pages(result.scene({}), trail=trail), *result.pages({})]
        pictures = [picture for page in pages for picture in page.pictures]
    for wanted in [title] if title else USUAL:
        for picture in pictures:
            figure = picture.draw() if str(picture.title).startswith(wanted) else None
            if isinstance(figure, Sheet) and figure.shading is not None:
                return Plot([Image(figure.shading, (0, 1, 0, 1), "diverging")], y=Axis(inverted=True))
            if isinstance(figure, Plot):
                return figure
    raise SystemExit(f"Choose a figure for {example.name} from {[str(picture.title) for picture in pictures]}")


def miniature(plot: Plot) -> Plot:
    """Without axes or text, and with marks to suit its size."""
    layers = [_smaller(layer) for layer in plot.layers if not isinstance(layer, Labels)]
    return replace(plot, layers=layers, x=replace(plot.x, hidden=True), y=replace(plot.y, hidden=True))


def _smaller(layer: Layer) -> Layer:
    if isinstance(layer, Points):
        count = len(layer.x)
        return replace(
            layer, size=0.65 * layer.size if layer.size else 8 if count <= 6 else 5.5 if count <= 25 else 3.5
        )
    return layer


def rendered(plot: Plot) -> QImage:
    view = PlotView()
    view.plotItem.layout.setContentsMargins(0, 0, 0, 0)
    view.resize(*PICTURE)
    view.show()
    view.draw(plot, polished=True)
    QApplication.processEvents()
    view.show_all()
    image = view.grab().toImage()
    view.hide()
    return image


def with_few_colours(image: QImage) -> QImage:
    """A palette makes the file a third of the size. Each next colour is the one that is most missed so far."""
    image = image.convertToFormat(QImage.Format.Format_RGB32)
    colours, counts = np.unique(np.frombuffer(image.constBits(), np.uint32), return_counts=True)
    channels = colours.view(np.uint8).reshape(-1, 4).astype(float)
    missed, palette = np.ones(len(colours)) * 1e9, []
    for _ in range(min(COLOURS, len(colours))):
        palette.append(at := int((missed * counts).argmax()))
        missed = np.minimum(missed, np.square(channels - channels[at]).sum(axis=1))
    flags = Qt.ImageConversionFlag.ThresholdDither
    return image.convertToFormat(QImage.Format.Format_Indexed8, colours[palette].tolist(), flags)


def main(names: list[str]) -> None:
    os.environ.update(QT_QPA_PLATFORM="offscreen", QT_SCALE_FACTOR="2")
    application = QApplication([])
    plots = {name: miniature(telling_plot(examples()[name])) for name in names or examples()}
    for look in ("light", "dark"):
        theme.apply(look)
        for name, plot in plots.items():
            with_few_colours(rendered(plot)).save(picture_path(name, look == "dark"), quality=0)
    application.quit()


if __name__ == "__main__":
    main(sys.argv[1:])
