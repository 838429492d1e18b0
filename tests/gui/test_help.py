import pytest

import annstudio as ann
from annstudio.gui.manual_viewer import ManualViewer, section_on


@pytest.mark.parametrize("key", ann.kinds())
def test_every_kind_has_a_section(key):
    assert key in section_on(key)[1]


def test_f1_opens_the_selected_kinds_section(user, mixes):
    user.press("help")
    assert user.dialog(ManualViewer).page.name == "first-network.md"
    user.dialog(ManualViewer).close()
    user.open(mixes)
    user.pick("som")
    assert user.window.commands.actions["help"].shortcut().toString() == "F1"
    user.press("help")
    viewer = user.dialog(ManualViewer)
    assert viewer.contents.currentItem().text() == "Competitive"
    assert viewer.browser.textCursor().block().text() == "Self-organising map (som)"
    assert viewer.browser.verticalScrollBar().value() > 0


def test_searching_lists_the_pages_with_the_words_and_marks_them(user):
    user.press("manual")
    viewer = user.dialog(ManualViewer)
    user.qtbot.keyClicks(viewer.search, "genfunction")
    assert viewer.page.name == "matlab.md" and viewer.browser.textCursor().selectedText() == "genFunction"
    assert sum(not viewer.contents.item(at).isHidden() for at in range(viewer.contents.count())) == 1
