from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from annstudio.core.resources import resource
from annstudio.examples import examples
from annstudio.gui.gallery import Gallery
from annstudio.gui.gallery_tile import PICTURE, picture_path


def test_every_example_has_its_two_pictures_and_there_are_no_others():
    wanted = {Path(picture_path(name, dark)) for name in examples() for dark in (False, True)}
    assert wanted == set(resource("examples", "pictures").iterdir()), "run resources/make_pictures.py"
    for path in wanted:
        image = QImage(str(path))
        assert image.size().toTuple() == (2 * PICTURE[0], 2 * PICTURE[1]) and image.colorCount() > 1, path
    assert sum(path.stat().st_size for path in wanted) < 1.2e6


def shown(gallery):
    return [name for name, tile in gallery.tiles.items() if tile.isVisible()]


def test_search_then_one_click(user):
    user.click(user.window.welcome.gallery)
    gallery = user.dialog(Gallery)
    assert shown(gallery) == list(examples())
    user.enter(gallery.search, "no such thing")
    assert not shown(gallery) and gallery.nothing.isVisible()
    user.enter(gallery.search, "ＸＯＲ radial")
    assert shown(gallery) == ["rbf-xor"] and gallery.watch.text() == str(examples()["rbf-xor"].watch)
    user.click(gallery.tiles["rbf-xor"])
    user.wait()
    assert not user.dialog(Gallery) and user.session.shown.watch == examples()["rbf-xor"].watch


def test_the_arrows_walk_the_pictures(user):
    user.press("gallery")
    gallery = user.dialog(Gallery)
    user.enter(gallery.family, "Radial basis")
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Right, Qt.Key.Key_Down, Qt.Key.Key_Left):
        user.qtbot.keyClick(gallery.focusWidget(), key)
    expected = examples()[shown(gallery)[5]]
    user.qtbot.keyClick(gallery.focusWidget(), Qt.Key.Key_Return)
    assert user.session.shown.watch == expected.watch
