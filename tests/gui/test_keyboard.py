"""The Tab key's order, the marks of focus, and Enter."""

from itertools import pairwise

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QWidget

from annstudio.gui import theme
from annstudio.gui.making.formula_dialog import FormulaDialog
from annstudio.gui.state import Tab


def walk(user, key=Qt.Key.Key_Tab):
    """Once round the window, from the tab bar."""
    (first := user.bench.tabs.tabBar()).setFocus()
    seen = []
    while len(seen) < 200:
        user.qtbot.keyClick(QApplication.focusWidget(), key)
        if QApplication.focusWidget() is first:
            return seen
        seen.append(QApplication.focusWidget())
    raise AssertionError("The focus never came back.")


def test_tab_goes_through_every_page_before_the_runs_and_back_the_same_way(user, trained):
    orders = {}
    for tab in Tab:
        user.tab(tab)
        user.wait()
        orders[tab] = order = walk(user)
        assert walk(user, Qt.Key.Key_Backtab) == order[::-1]
        controls = {
            one
            for one in user.bench.tabs.currentWidget().findChildren(QWidget)
            if one.isVisible() and one.isEnabled() and one.focusPolicy() & Qt.FocusPolicy.TabFocus
        }
        assert {one for one in controls if not one.focusProxy()} <= set(order[: order.index(user.bench.runs)]), tab

    def in_order(tab, *widgets):
        return [one for one in orders[tab] if one in widgets] == list(widgets)

    typed, form = user.bench.predict.typed, user.bench.compare.form
    assert in_order(Tab.PREDICT, *typed.editors.values(), typed.add, user.bench.predict.open)
    design = [field.editor for field in form.design.fields.values() if field.editor in orders[Tab.COMPARE]]
    assert design and in_order(Tab.COMPARE, form.ready, *design, form.start, user.bench.compare.find_best)
    cards = [
        at for one in orders[Tab.RESULTS] for at, card in enumerate(user.bench.results.cards) if card.isAncestorOf(one)
    ]
    assert len(cards) > len(set(cards)) > 1 and cards == sorted(cards)


def test_tab_in_a_dialog_follows_the_screen_as_fields_are_added(user):
    user.press("formula")
    dialog = user.dialog(FormulaDialog)
    user.enter(dialog.text, "z = a + x")
    user.wait()
    ends = [end for name in "ax" for end in (dialog.ranges[name].low, dialog.ranges[name].high)]
    for here, following in pairwise(ends):
        here.setFocus()
        user.qtbot.keyClick(here, Qt.Key.Key_Tab)
        assert dialog.focusWidget() is following
    dialog.reject()


def test_enter_presses_the_focused_button(user, trained):
    user.tab(Tab.BY_HAND)
    user.wait()
    user.bench.hand.next.setFocus()
    user.qtbot.keyClick(user.bench.hand.next, Qt.Key.Key_Return)
    assert user.session.calculating.step == 1


@pytest.mark.parametrize("colours", ["light", "dark"])
def test_focus_is_ringed_in_the_accent(user, trained, colours):
    def accented(widget):
        image, accent = widget.grab().toImage(), theme.current().accent
        return sum(image.pixelColor(x, y).name() == accent for x in range(image.width()) for y in range(3))

    user.press(f"theme {colours}")
    user.wait()
    bench = user.bench
    for tab, widget in (
        (Tab.RESULTS, bench.results.pills),
        (Tab.RESULTS, bench.tabs.tabBar()),
        (Tab.RESULTS, bench.runs),
        (Tab.BY_HAND, bench.hand.lines),
    ):
        user.tab(tab)
        user.wait()
        bench.picker.list.setFocus()
        before = accented(widget)
        widget.setFocus()
        assert accented(widget) > before + 20, widget
