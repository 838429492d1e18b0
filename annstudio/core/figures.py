"""Figures as plain values. Kinds and tasks describe them; the window has one renderer for each type."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from annstudio.core.arrays import Array
from annstudio.core.text import Message, Text

Colour = str | int
"""A role ("train", "validation", "test", "ink", "faint", "surface", "good", "bad"), or the number of a class."""

Scale = Literal["classes", "sequential", "diverging", "ink"]
"""How values become colours: one per class number, low to high, signed about zero, or paper to ink."""

Options = Mapping[str, Any]
"""What the user has chosen on a run's figures, by the name of each control."""


@dataclass(frozen=True)
class Curve:
    """A line through points. NaN breaks it, so one curve can hold many segments."""

    x: Array
    y: Array
    colour: Colour = "ink"
    label: Text = ""
    style: Literal["solid", "dashed", "faint"] = "solid"


@dataclass(frozen=True)
class Points:
    x: Array
    y: Array
    colour: Colour = "ink"
    label: Text = ""
    symbol: Literal["dot", "ring", "cross", "diamond"] = "dot"
    size: float | None = None
    """In pixels. By default, smaller as the points grow many."""


@dataclass(frozen=True)
class Bars:
    x: Array
    height: Array
    width: float
    colour: Colour = "ink"
    label: Text = ""
    base: Array | float = 0.0
    sideways: bool = False
    """x then runs along the upright axis, and the bars grow to the right."""


@dataclass(frozen=True)
class Band:
    """The area between two curves."""

    x: Array
    low: Array
    high: Array
    colour: Colour = "ink"
    label: Text = ""


@dataclass(frozen=True)
class Image:
    """values[row, column] over a rectangle, with row 0 at the lowest y. NaN is left clear."""

    values: Array
    extent: tuple[float, float, float, float]
    """Left, right, lowest y and highest y."""
    scale: Scale = "sequential"
    limits: tuple[float, float] | None = None
    label: Text = ""
    """With a label, the image gets a colour bar."""


@dataclass(frozen=True)
class Tiles:
    """Cells one unit apart, each coloured by its value. NaN is drawn as an empty cell."""

    x: Array
    y: Array
    values: Array
    shape: Literal["square", "hexagon"] = "square"
    scale: Scale = "sequential"
    limits: tuple[float, float] | None = None
    label: Text = ""
    sizes: Array | None = None
    """From 0 to 1, where a cell should not fill its place."""


@dataclass(frozen=True)
class Labels:
    x: Array
    y: Array
    texts: Sequence[Text]
    colour: Colour = "ink"


Layer = Curve | Points | Bars | Band | Image | Tiles | Labels


@dataclass(frozen=True)
class Axis:
    label: Text = ""
    log: bool = False
    limits: tuple[float, float] | None = None
    names: Sequence[Text] = ()
    """Names for the positions 0, 1, 2, ..., shown in place of numbers."""
    whole: bool = False
    """Tick whole numbers only."""
    dates: bool = False
    """Values are seconds since 1970."""
    hidden: bool = False
    inverted: bool = False


@dataclass(frozen=True)
class Choice:
    """A drop-down list. The chosen position goes into the options under `name`."""

    name: str
    label: Message
    items: Sequence[Text]
    value: int
    resets: tuple[str, ...] = ()
    """Options that a new choice clears."""

    @classmethod
    def of(cls, options: Options, name: str, label: Message, items: Sequence[Text], default: int = 0) -> "Choice":
        chosen = options.get(name, default)
        return cls(name, label, items, chosen if 0 <= chosen < len(items) else default)


@dataclass(frozen=True)
class Slider:
    name: str
    label: Message
    low: int
    high: int
    value: int
    plays: bool = False
    """It runs on to its end by itself, until the user takes hold of it."""
    resets: tuple[str, ...] = ()
    notch: float = 1
    """What one step of it stands for."""

    @classmethod
    def of(
        cls, options: Options, name: str, label: Message, low: int, high: int, default: int, plays: bool = False
    ) -> "Slider":
        return cls(name, label, low, high, min(max(options.get(name, default), low), high), plays)


@dataclass(frozen=True)
class Button:
    name: str
    label: Message
    sets: Options


Control = Choice | Slider | Button


@dataclass(frozen=True, kw_only=True)
class Figure:
    caption: Text = ""
    caption_printed: bool = True
    """False where it is about the pointer or a sheet's shading, which a report does not have."""
    controls: Sequence[Control] = ()


@dataclass(frozen=True)
class Plot(Figure):
    layers: Sequence[Layer]
    x: Axis = field(default_factory=Axis)
    y: Axis = field(default_factory=Axis)
    equal: bool = False
    """Both axes have the same scale."""
    on_click: Callable[[float, float], Options] | None = None
    """The options that a click at (x, y) sets."""
    on_drag: Callable[[float, float], Options] | None = None
    """The same, as the pointer moves on with the button held."""


@dataclass(frozen=True)
class Units:
    """One column of a network diagram."""

    title: Text
    count: int
    incoming: Array | None = None
    """Weights, units x units of the column before."""
    names: Sequence[Text] = ()


@dataclass(frozen=True)
class Light:
    """The part of a diagram to point out."""

    column: int | None
    """None is the whole network."""
    units: Sequence[int] | None = None
    """By default, all of that column."""
    weights: Literal["incoming", "outgoing"] | None = None
    values: Array | None = None
    """A number to write beside each unit of the column."""


@dataclass(frozen=True)
class Diagram(Figure):
    columns: Sequence[Units]
    light: Light | None = None
    response: "Callable[[int, int], Picture] | None" = None
    """What a unit responds to, given its column and its place there."""


@dataclass(frozen=True)
class Sheet(Figure):
    """A table of numbers and text. Headers may repeat."""

    headers: Sequence[Text]
    columns: Sequence[Sequence[Any] | Array]
    row_names: Sequence[Text] = ()
    shading: Array | None = None
    """From -1 (bad) to 1 (good) for each cell, rows x columns."""
    digits: int = 4


@dataclass(frozen=True)
class Notice(Figure):
    """Stands where there is nothing to draw, and says why."""

    message: Message


@dataclass(frozen=True)
class Picture:
    title: Text
    draw: Callable[[], Figure]
    """Called only while the picture is visible, and off the window's thread."""
    width: int = 2
    """Its share of its row."""
    printed: bool = True
    """Whether a report holds it."""


@dataclass(frozen=True)
class Page:
    """Up to six pictures shown together, with the controls that they share."""

    title: Message
    pictures: Sequence[Picture]
    controls: Sequence[Control] = ()
    printed: bool = True
    """Whether a report holds it."""
