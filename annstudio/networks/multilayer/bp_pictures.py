"""The codes that a small BP network gives its rows."""

from annstudio.core.figures import Choice, Page, Picture, Sheet
from annstudio.core.text import msg
from annstudio.networks.base import Scene
from annstudio.networks.multilayer.bp_weights import hidden_sizes
from annstudio.networks.single_layer.row_order import BY_HAND
from annstudio.numerics.stages import forward

_MOST_UNITS = 40


def hidden_pages(scene: Scene) -> list[Page]:
    """Only where the rows and the units are few enough to read."""
    train, sizes = scene.dataset.parts["train"], hidden_sizes(scene.weights)
    if len(train.rows) >= BY_HAND or max(sizes) > _MOST_UNITS:
        return []
    layers = [msg("Hidden layer {n}", n=at + 1) for at in range(len(sizes))]
    layer = Choice.of(scene.options, "hidden layer", msg("Layer"), layers)

    def draw() -> Sheet:
        codes = forward(scene.stages[: 2 * layer.value + 2], train.x)
        units = [msg("unit {n}", n=at + 1) for at in range(codes.shape[1])]
        rows = [msg("row {n}", n=row + 1) for row in train.rows]
        return Sheet(units, list(codes.round(4).T), rows, codes / (abs(codes).max() or 1), controls=[layer])

    return [Page(msg("Hidden layer"), [Picture(msg("Activations on training rows"), draw)], printed=False)]
