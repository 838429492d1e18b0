"""Drives the window as a person does: by clicks and keys, counting the clicks."""

import platformdirs
from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, QSettings, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QCheckBox, QComboBox, QFileDialog, QMessageBox

from annstudio.gui import threads
from annstudio.gui.state import Tab
from annstudio.gui.tabs.columns_view import ROLE_AT
from annstudio.gui.window import MainWindow

LEFT = Qt.MouseButton.LeftButton


class User:
    def __init__(self, qtbot, folder, monkeypatch):
        self.qtbot, self.folder, self.clicks, self._picks = qtbot, folder, 0, []
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder / "preferences"))
        for place in ("user_state_path", "user_log_path"):
            monkeypatch.setattr(platformdirs, place, lambda *_, **__: folder / "state")
        for dialog in ("getOpenFileName", "getSaveFileName"):
            monkeypatch.setattr(QFileDialog, dialog, self._pick)
        self.start()

    def start(self):
        self.window = MainWindow()
        self.session = self.window.session
        self.window.show()
        self.window.activateWindow()
        self.qtbot.waitExposed(self.window)

    def leave(self):
        self.window.close_regardless()
        self.wait()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def restart(self):
        self.leave()
        self.start()

    @property
    def bench(self):
        return self.window.bench

    def wait(self, until=None):
        """By default, until all work in the background has ended and been drawn."""
        for _ in range(1 if until else 2):
            self.qtbot.waitUntil(until or (lambda: not threads.busy()), timeout=120_000)
            self.qtbot.wait(1)

    def will_pick(self, path):
        self._picks.append(str(path))

    def _pick(self, *_):
        self.clicks += 1
        return self._picks.pop(0), ""

    def click(self, widget, at=None, modifier=Qt.KeyboardModifier.NoModifier):
        assert widget.isVisible() and widget.isEnabled()
        self.clicks += 1
        self.qtbot.mouseClick(widget, LEFT, modifier, at or widget.rect().center())

    def press(self, name):
        """A toolbar button, or else a menu entry."""
        action = self.window.commands.actions[name]
        assert action.isEnabled(), name
        if button := self.window.commands.toolbar.widgetForAction(action):
            self.click(button)
        else:
            action.trigger()

    def enabled(self, *names):
        return {name for name in names if self.window.commands.actions[name].isEnabled()}

    def open(self, path):
        self.will_pick(path)
        self.press("open")
        self.wait()

    def train(self):
        self.press("train")
        self.wait()
        return self.session.shown.result

    def tab(self, tab):
        bar = self.bench.tabs.tabBar()
        self.click(bar, bar.tabRect(list(Tab).index(tab)).center())

    def page(self, board, title):
        at = [board.pills.tabText(at) for at in range(board.pills.count())].index(title)
        self.click(board.pills, board.pills.tabRect(at).center())
        self.wait()
        return {card.title.text(): card for card in board.cards}

    def click_cell(self, view, row, column, modifier=Qt.KeyboardModifier.NoModifier):
        index = view.model().index(row, column)
        view.scrollTo(index)
        self.click(view.viewport(), view.visualRect(index).center(), modifier)

    def give_role(self, name, role, modifier=Qt.KeyboardModifier.NoModifier):
        view = self.bench.data.columns
        column = next(at for at, own in ROLE_AT.items() if own == role)
        self.click_cell(view, view.columns.names.index(name), column, modifier)
        self.wait()

    def pick(self, key):
        picker = self.bench.picker
        picker.list.scrollToItem(picker.items[key])
        self.click(picker.list.viewport(), picker.list.visualItemRect(picker.items[key]).center())
        self.wait()

    def dialog(self, kind):
        """The one that is open, or None."""
        return next((box for box in self.window.findChildren(kind) if box.isVisible()), None)

    def answer(self, text):
        self.click(next(button for button in self.dialog(QMessageBox).buttons() if button.text() == text))
        self.wait()

    def drop(self, path):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path))])
        how = (Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier)
        for event in (QDragEnterEvent(QPoint(600, 300), *how), QDropEvent(QPointF(600, 300), *how)):
            QApplication.sendEvent(self.window, event)
        self.wait()

    def set(self, name, text, form=None):
        panel = self.bench.settings
        form = form or (panel.network if name in panel.network.fields else panel.data)
        self.enter(form.fields[name].editor, text)

    def enter(self, editor, text):
        if isinstance(editor, QComboBox):
            at = editor.findData(text) if editor.findData(text) >= 0 else editor.findText(text)
            assert at >= 0, text
            editor.setCurrentIndex(at)
            editor.activated.emit(at)
        elif isinstance(editor, QCheckBox):
            if editor.isChecked() != (text == "yes"):
                editor.click()
        else:
            editor.selectAll()
            self.qtbot.keyClick(editor, Qt.Key.Key_Delete)
            editor.insert(text)
