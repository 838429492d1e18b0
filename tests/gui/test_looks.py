"""What a change of colours or of language does to the window."""

import numpy as np
from PySide6.QtWidgets import QFileDialog, QLabel

from annstudio.core.figures import Diagram, Units
from annstudio.gui.figures.diagram_view import DiagramView
from annstudio.gui.manual_viewer import ManualViewer
from annstudio.gui.state import Tab
from annstudio.gui.tabs.data_tab import DataTab


def test_new_colours_build_only_the_shown_tab_and_it_is_filled(user, mixes):
    user.open(mixes)
    user.tab(Tab.COMPARE)
    user.wait()
    offered = user.bench.compare.form.ready.count()
    before = user.bench
    user.press("theme dark")
    user.wait(lambda: user.bench is not before and user.bench.isVisible())
    user.wait()
    assert user.bench.compare.form.ready.count() == offered > 1 and not user.window.findChild(DataTab)
    user.tab(Tab.DATA)
    assert user.bench.data.isVisible()


def test_the_file_dialog_and_the_manual_follow_the_language(user):
    for language, look_in in (("zh_CN", "查找范围："), ("en", "&Look in:")):
        user.press(f"language {language}")
        user.wait()
        dialog = QFileDialog(user.window, options=QFileDialog.Option.DontUseNativeDialog)
        dialog.show()
        assert dialog.findChild(QLabel, "lookInLabel").text() == look_in
        dialog.close()
        user.press("help")
        manual = user.dialog(ManualViewer)
        assert manual.notice.isVisible() == (language == "zh_CN")
        manual.close()


def test_names_in_a_diagram_stand_clear_of_each_other(qtbot):
    qtbot.addWidget(view := DiagramView())
    names = [f"色泽=乌黑{number}" for number in range(18)]
    view.draw(Diagram([Units("inputs", 18, None, names), Units("output", 1, np.ones((1, 18)))]), True)
    for height in range(110, 260, 7):
        view.resize(300, height)
        pitch = view.centre_of((0, 1)).y() - view.centre_of((0, 0)).y()
        assert pitch >= view.fontMetrics().tightBoundingRect(names[0]).height() + 2
