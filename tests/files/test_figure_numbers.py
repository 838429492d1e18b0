import numpy as np
import pytest

import annstudio as ann
from annstudio.core.figures import Axis, Band, Bars, Curve, Diagram, Image, Labels, Plot, Points, Tiles, Units
from annstudio.files.figure_numbers import numbers_of, numbers_to_paste

ONE, TWO = np.array([1.0]), np.array([2.0])


def test_every_type_of_layer_gives_its_numbers():
    layers = [
        Curve(ONE, TWO, label="line"),
        Points(TWO, ONE),
        Bars(ONE, TWO, 1, base=5.0, label="bars"),
        Band(ONE, ONE, TWO, label="band"),
        Image(np.array([[7.0, 8.0]]), (0, 4, 10, 12), label="heat"),
        Tiles(ONE, TWO, np.array([9.0]), sizes=np.array([0.5]), label="hits"),
        Labels(ONE, TWO, ["=A1"]),
    ]
    assert numbers_to_paste(numbers_of(Plot(layers, Axis("@a"), Axis("b")))).replace("\t", ",").splitlines() == [
        "series,'@a,b,base,low,high,value,size,text",
        "line,1,2,,,,,,",
        "series 2,2,1,,,,,,",
        "bars,1,2,5,,,,,",
        "band,1,,,1,2,,,",
        "heat,1,11,,,,7,,",
        "heat,3,11,,,,8,,",
        "hits,1,2,,,,9,0.5,",
        "series 7,1,2,,,,,,'=A1",
    ]


def test_axes_of_dates_and_names_give_dates_and_names():
    bars = Bars(np.array([1, 0]), np.array([86400.0, np.nan]), 1, sideways=True)
    table = numbers_of(Plot([bars], Axis("when", dates=True), Axis("who", names=["p", "q"])))
    assert table["who"].tolist() == ["q", "p"]
    assert np.datetime_as_string(table["when"], "D").tolist() == ["1970-01-02", "NaT"]


def test_a_diagram_gives_each_weight():
    table = numbers_of(Diagram([Units("in", 2, names=["a", "b"]), Units("out", 2, np.array([[1.0, 2], [3, 4]]))]))
    assert [*zip(table["from unit"], table["to unit"], table["weight"], strict=True)][1:3] == [
        ("b", "unit 1", 2),
        ("a", "unit 2", 3),
    ]


def test_a_scatter_gives_every_row_and_not_only_those_drawn():
    x = np.random.default_rng(0).normal(size=200_000)
    plot = ann.train("linear", {"x": x, "y": 2 * x}).pages({})[0].pictures[1].draw()
    table = numbers_of(plot)
    np.testing.assert_array_equal(np.sort(table["actual y"][:-2]), np.sort(2 * x))
    with pytest.raises(ann.AnnError, match="Save them as CSV"):
        numbers_to_paste(table)
