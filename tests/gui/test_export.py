from xml.etree import ElementTree

import docx
import numpy as np
import pytest
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

import annstudio as ann
from annstudio.core.figures import Axis, Band, Curve, Image, Labels, Plot, Points, Tiles
from annstudio.files.exports import FORMATS
from annstudio.gui import theme
from annstudio.gui.figures.printing import Shot, image_of, svg_of
from annstudio.gui.state import Tab

SVG = "{http://www.w3.org/2000/svg}"


def choose(user, card, text, name=None):
    if name:
        user.will_pick(user.folder / name)
    next(action for action in card.menu().actions() if action.text() == text).trigger()
    user.wait()


def export(user, entry, name=None):
    if name:
        user.will_pick(user.folder / name)
    user.press(entry)
    user.wait()


def repeated(user):
    names = {}
    exec(text := QApplication.clipboard().text(), names)
    for name, array in user.session.model.weights.items():
        np.testing.assert_array_equal(names["result"].model.weights[name], array)
    return text


def test_the_report_has_light_figures_in_a_dark_window(trained):
    trained.press("theme dark")
    trained.wait()
    export(trained, "report", "mixes.docx")
    assert str(trained.session.confirmation) == "Saved mixes.docx." and theme.current() is theme.DARK
    images = [
        QImage.fromData(part.blob) for part in docx.Document(trained.folder / "mixes.docx").part.package.image_parts
    ]
    assert len(images) > 3
    assert all(one.width() > 1770 and one.pixelColor(100, 30).lightness() > 200 for one in images)


def test_the_report_of_a_search_names_its_rivals(user, mixes):
    user.open(mixes)
    user.session.search_seconds = 4
    export(user, "find")
    export(user, "report", "best.docx")
    document = docx.Document(user.folder / "best.docx")
    assert any("chosen by a search" in paragraph.text for paragraph in document.paragraphs)
    assert document.tables[-1].rows[-1].cells[0].text == "Guessing the mean"


def test_a_cancelled_report_leaves_no_file(trained):
    trained.will_pick(trained.folder / "mixes.docx")
    trained.press("report")
    trained.session.background.cancel()
    trained.wait()
    assert not list(trained.folder.glob("*.docx"))


def test_each_format_is_saved_and_the_formula_copied(trained):
    for suffix in FORMATS:
        export(trained, f"export {suffix}", "net")
        assert trained.session.problem is None and (trained.folder / f"net{suffix}").stat().st_size
    export(trained, "copy formula")
    assert QApplication.clipboard().text() == ann.formula(trained.session.model)


def test_the_name_offered_for_matlab_is_one_that_it_can_call(user, monkeypatch):
    user.session.files.adopt(ann.Table({"a": np.arange(9.0) % 4, "y": np.arange(9.0)}, name="2 能耗.csv"))
    user.pick("linear")
    user.train()
    offered = []
    monkeypatch.setattr("annstudio.gui.file_dialogs.ask_save", lambda _, name, kind: offered.append(name))
    export(user, "export .m")
    assert offered == ["network_2_linear"]


def test_a_format_says_why_it_cannot_hold_a_network(user):
    assert not user.enabled("report", "export .xlsx", "copy script")
    export(user, "example hopfield-digits")
    export(user, "export .xlsx")
    assert user.window.banner.isVisible() and "has no formula" in user.window.banner.text.text()


def test_the_copied_script_follows_edits_and_further_training(trained):
    export(trained, "copy script")
    assert "read_table" in repeated(trained)
    trained.session.editing.set_cell("water", 0, "150")
    trained.set("trainer", "lms")
    trained.train()
    export(trained, "further")
    export(trained, "copy script")
    assert repeated(trained).count("ann.train") == 2


def test_a_long_table_in_no_file_is_saved_for_the_script(user):
    user.session.files.adopt(ann.Table(dict(zip("aby", np.random.default_rng(0).normal(size=(3, 8000)), strict=True))))
    user.pick("linear")
    user.train()
    export(user, "copy script", "rows.annproj")
    assert "rows.annproj" in repeated(user)


def test_a_network_from_a_file_has_a_report_but_no_script(trained):
    export(trained, "save", "net.ann")
    trained.open(trained.folder / "net.ann")
    assert trained.enabled("report", "copy script", "save script") == {"report"}
    export(trained, "report", "net.docx")
    assert len(docx.Document(trained.folder / "net.docx").inline_shapes) == 1


@pytest.mark.parametrize(("title", "rows"), [("Predicted against actual", 172), ("Network", 3)])
def test_a_picture_is_saved_and_copied_in_every_way(trained, title, rows):
    trained.tab(Tab.TRAINING)
    trained.wait()
    card = next(card for card in trained.bench.training.cards if card.title.text() == title)
    choose(trained, card, "Save as PNG…", "a.png")
    choose(trained, card, "Copy image")
    assert QImage(str(trained.folder / "a.png")).size() == QApplication.clipboard().image().size()
    choose(trained, card, "Save as SVG…", "a.svg")
    drawing = ElementTree.parse(trained.folder / "a.svg")
    words = " ".join(text.text or "" for text in drawing.iter(SVG + "text"))
    assert title in words and "strength" in words and not list(drawing.iter(SVG + "image"))
    choose(trained, card, "Save numbers as CSV…", "a.csv")
    choose(trained, card, "Copy numbers")
    assert ann.read_table(trained.folder / "a.csv").rows == QApplication.clipboard().text().count("\n") - 1 == rows


def test_layers_land_where_the_axes_say(qapp):
    one, unit = np.array([0.0]), Axis(limits=(0, 4), hidden=True)
    layers = [
        Image(np.array([[1.0]]), (0, 2, 0, 2), limits=(0, 1)),
        Tiles(one + 3, one + 1, one, limits=(0, 1)),
        Points(one + 1, one + 3, "train", symbol="diamond", size=40),
        Curve(np.array([2.0, 9]), np.array([3.0, 3]), "bad"),
    ]
    image = image_of(Shot(Plot(layers, unit, unit), "", 400, 400))
    side = image.width()
    assert image.pixelColor(side // 4, 3 * side // 4).name() == "#fde725"
    assert image.pixelColor(3 * side // 4, 3 * side // 4).name() == "#440154"
    assert image.pixelColor(side // 4, side // 4).hue() in range(198, 206)
    reds = [{image.pixelColor(x, y).name() for y in range(side // 2)} for x in (3 * side // 4, side - 20)]
    assert theme.LIGHT.bad in reds[0] and reds[1] == {"#ffffff"}


def test_an_svg_keeps_hostile_names_as_text_and_hours_apart(qapp):
    x, name = 1.7e9 + 3600 * np.arange(3), '<script>"&\x01'
    layers = [Band(x, x * 0, x * 0 + 1, label=name), Curve(x, np.arange(3.0)), Labels(x[1:2], np.ones(1), [name])]
    root = ElementTree.fromstring(svg_of(Shot(Plot(layers, Axis(name, dates=True)), name, 500, 300)))
    assert sum('<script>"&' in (text.text or "") for text in root.iter(SVG + "text")) == 4
    seen = [group for group in root.iter(SVG + "g") if (group.get("fill"), group.get("stroke")) != ("none", "none")]
    paths = [path for group in seen for path in group.findall(SVG + "path")]
    assert len(paths) == 2 and all("e+" not in path.get("d") and path.get("vector-effect") == "none" for path in paths)
