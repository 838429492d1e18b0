"""Roles, edits with undo, the preview of a file, and a second file as the test set."""

import shutil
import time
from pathlib import Path

import numpy as np
import pytest
import xlsxwriter
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit

import annstudio as ann
from annstudio.core.progress import checkpoint
from annstudio.gui.intents import reading
from annstudio.gui.reading_dialog import ReadingDialog
from annstudio.gui.state import Tab

SAMPLES = Path(__file__).parents[1] / "data" / "reading" / "samples"


def written(user, text, name="table.csv", encoding="utf-8"):
    (path := user.folder / name).write_text(text, encoding=encoding)
    return path


def change(user, dialog, name, text):
    user.set(name, text, dialog.form)
    user.wait(lambda: not dialog._typing.isActive())
    user.wait()


def test_a_clean_file_opens_without_a_dialog_and_shows_its_columns(user, birds):
    user.open(birds)
    assert user.dialog(ReadingDialog) is None
    columns = user.bench.data.columns.model()
    assert [columns.index(1, at).data() for at in (0, 1, 5)] == ["island", "text", "2 values: north, south"]
    assert columns.index(2, 5).data().endswith("5 blank")
    assert user.bench.data.cells.model().rowCount() == 180
    assert user.bench.data.scatter.cards[0].figure.y.label == "year"
    user.open(user.folder / "absent.csv")
    assert "absent.csv" in user.window.banner.text.text() and user.session.table.name == "birds.csv"


def test_roles_change_with_a_click(user, birds):
    user.open(birds)
    user.give_role("species", "target")
    assert user.bench.brief.roles.text() == "4 inputs → species"
    assert [layer.label for layer in user.bench.data.scatter.cards[0].figure.layers] == ["auk", "skua", "tern"]
    user.give_role("year", "ignore")
    user.give_role("mass", "target")
    roles = user.session.check.roles
    assert (roles.inputs, roles.targets) == (("island", "bill"), ("species", "mass"))
    user.give_role("island", "ignore")
    user.give_role("bill", "ignore", Qt.KeyboardModifier.ShiftModifier)
    assert "at least one input" in user.bench.picker.about.text() + user.bench.settings.error.text()
    user.press("undo")
    user.wait()
    assert user.train().model.inputs.names == ["bill"]


def test_cells_and_rows_are_edited_with_undo(user, mixes):
    user.open(mixes)
    view, before = user.bench.data.cells, user.session.table

    def type_in(row, column, text):
        user.click_cell(view, row, column)
        user.qtbot.keyClick(view, Qt.Key.Key_F2)
        user.enter(editor := next(one for one in view.findChildren(QLineEdit) if one.isVisible()), text)
        user.qtbot.keyClick(editor, Qt.Key.Key_Return)
        user.wait()

    type_in(2, 1, "150.5")
    assert user.session.table["water"][2] == 150.5 and view.model().index(2, 1).data() == "150.5"
    type_in(3, 1, "wet")
    assert "“wet”" in user.window.banner.text.text() and user.session.table["water"][3] == before["water"][3]

    user.click_cell(view, 0, 0)
    user.click_cell(view, 1, 0, Qt.KeyboardModifier.ShiftModifier)
    user.click(user.bench.data.leave_out)
    user.wait()
    assert user.session.table.rows == 198 and user.session.table["water"][0] == 150.5
    view.selectColumn(2)
    user.qtbot.keyClick(view, Qt.Key.Key_Delete)
    user.wait()
    assert list(user.session.table) == ["cement", "water", "strength"]

    for _ in range(3):
        user.click(user.bench.data.undo)
    assert user.session.table is before and not user.session.has_unsaved_work
    user.press("redo")
    assert user.session.table["water"][2] == 150.5 and user.session.has_unsaved_work


def test_an_ambiguous_date_is_asked_about(user):
    user.open(written(user, "day,use\n01/02/2026,5\n03/02/2026,6\n04/03/2026,7\n"))
    dialog = user.dialog(ReadingDialog)
    assert "01/02/2026" in dialog.error.text() and not dialog.accept_button.isEnabled() and user.session.table is None
    assert dialog.raw.model().index(1, 0).data() == "01/02/2026"
    change(user, dialog, "date_order", "dmy")
    user.click(dialog.accept_button)
    user.wait()
    assert user.session.table["day"][0] == np.datetime64("2026-02-01")


@pytest.mark.parametrize(
    ("text", "name", "value", "expected"),
    [
        ("a,b\n1,2\n3,4\n5,6\n", "rows", "3-4", {"a": [3, 5], "b": [4, 6]}),
        ("1,2\n3,4\n", "header", "1", {"1": [3], "2": [4]}),
        ("a,b\n1,-200\n3,4\n", "missing", "-200", {"a": [1, 3], "b": [np.nan, 4]}),
        ("z,b\nNA,1\nEU,2\n", "keep", "NA", {"z": ["NA", "EU"], "b": [1, 2]}),
        ("a,1,2\nb,3,4\n", "transpose", "yes", {"a": [1, 2], "b": [3, 4]}),
        ("a;b\n1;2\n3;4\n", "separator", "none", {"a;b": ["1;2", "3;4"]}),
        ("a,b\n1.500,2\n2.250,3\n", "decimal", "comma", {"a": [1500, 2250], "b": [2, 3]}),
        ("é,b\n1,2\n", "encoding", "cp1252", {"Ã©": [1], "b": [2]}),
    ],
)
def test_every_guess_can_be_changed(user, text, name, value, expected):
    user.open(written(user, text))
    if not user.dialog(ReadingDialog):
        user.click(user.bench.data.read_again)
        user.wait()
    change(user, dialog := user.dialog(ReadingDialog), name, value)
    assert dialog.cells.model().columnCount() == len(expected)
    user.click(dialog.accept_button)
    user.wait()
    np.testing.assert_equal({name: cells.tolist() for name, cells in user.session.table.items()}, expected)


def test_a_sheet_and_a_type_can_be_chosen(user):
    with xlsxwriter.Workbook(user.folder / "book.xlsx") as book:
        for title, rows in (("first", [["x", "y"], [1, 2], [3, 4]]), ("second", [["code", "z"], [7, 8], [9, 10]])):
            sheet = book.add_worksheet(title)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
    user.open(user.folder / "book.xlsx")
    if not user.dialog(ReadingDialog):
        user.press("reading")
        user.wait()
    change(user, dialog := user.dialog(ReadingDialog), "sheet", "second")
    next(action for action in dialog.type_menu(0).actions() if action.text() == "text").trigger()
    user.click(dialog.accept_button)
    user.wait()
    assert user.session.table["code"].tolist() == ["7", "9"]


def test_what_was_skipped_is_listed(user):
    user.open(SAMPLES / "report_layout.csv")
    if dialog := user.dialog(ReadingDialog):
        user.click(dialog.accept_button)
        user.wait()
    notes = " ".join(user.bench.data.notes.texts)
    assert user.bench.data.notes.isVisible() and "Kiln trial 4" in notes and "Total" in notes


def test_pasted_cells_become_the_table(user):
    QApplication.clipboard().setText("温度\t产量\n20\t5\n25\t7\n")
    user.qtbot.keyClick(user.window, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    user.wait()
    assert user.session.table["产量"].tolist() == [5, 7] and user.session.has_unsaved_work


def test_a_second_file_is_the_test_set(user, mixes):
    user.open(mixes)
    user.pick("linear")
    user.bench.settings.data_fold.toggle.click()
    user.will_pick(written(user, "strength,age,water,cement\n40,28,180,300\n20,7,200,250\n"))
    user.click(user.bench.settings.test_file)
    user.wait()
    assert {name: len(part.rows) for name, part in user.train().dataset.parts.items()} == {"train": 200, "test": 2}
    user.click(user.bench.settings.test_file)
    assert len(user.train().dataset.parts["test"].rows) == 30


def test_a_long_read_shows_progress_and_can_be_cancelled(user, mixes, monkeypatch):
    def never_ending(*_):
        while True:
            checkpoint(None, 0.4)
            time.sleep(0.005)

    user.open(mixes)
    monkeypatch.setattr(reading, "read", never_ending)
    user.will_pick(user.folder / "long.csv")
    user.press("open")
    status = user.window.status
    user.wait(lambda: status.progress.isVisible() and status.progress.value() == 400)
    user.click(status.cancel)
    user.wait()
    assert user.session.table.name == "mixes.csv" and not status.progress.isVisible()


def test_hostile_names_show_as_typed(user):
    user.open(shutil.copy(SAMPLES / "hostile_names.csv", user.folder / "a&b names.csv"))
    user.give_role("=1+1", "input")
    user.train()
    fit = next(card for card in user.bench.training.cards if card.title.text() == "Decision regions")
    user.enter(fit.controls.editors["across"].combo, "<b>x</b>")
    user.wait()
    assert "<b>x</b>" in fit.view.plotItem.getAxis("bottom").label.toPlainText()
    assert "=2+2" in QTextDocumentFragment.fromHtml(fit._key.text()).toPlainText()
    user.tab(Tab.PREDICT)
    user.click(user.bench.predict.reuse)
    user.wait()
    marked_up = [one for one in user.window.findChildren(QLabel) if "<b>x" in one.text() or "<b>x" in one.toolTip()]
    assert marked_up and all(
        one.textFormat() == Qt.TextFormat.PlainText and "<b>" not in one.toolTip() for one in marked_up
    )
    user.bench.predict.sheet.copy()
    assert QApplication.clipboard().text().startswith("'=1+1\t<b>x</b>\t")


def start_typing(user, row, column, text):
    view = user.bench.data.cells
    user.click_cell(view, row, column)
    user.qtbot.keyClick(view, Qt.Key.Key_F2)
    user.enter(next(one for one in view.findChildren(QLineEdit) if one.isVisible()), text)


def test_a_cell_that_is_still_being_typed_counts(user, mixes):
    user.open(mixes)
    user.pick("linear")
    start_typing(user, 0, 0, "777")
    user.train()
    assert user.session.shown.table["cement"][0] == 777


@pytest.mark.parametrize("leaving", ["by a run", "by a file", "by reading again"])
def test_edits_outlast_a_move_to_another_table(user, mixes, birds, leaving):
    user.open(mixes)
    user.pick("linear")
    user.train()
    user.session.editing.set_cell("cement", 0, "99")
    if leaving == "by a run":
        user.click_cell(user.bench.runs, 0, 1)
    elif leaving == "by a file":
        user.open(birds)
    else:
        user.press("reading")
        change(user, dialog := user.dialog(ReadingDialog), "rows", "3-50")
        user.click(dialog.accept_button)
    user.wait()
    assert user.session.table.get("cement", [0])[0] != 99 and not user.enabled("undo")
    assert user.session.runs[1] in user.session.unsaved
    user.click_cell(user.bench.runs, 1, 1)
    assert user.session.table["cement"][0] == 99


def test_confirming_the_preview_unchanged_keeps_the_edits(user, mixes):
    user.open(mixes)
    user.session.editing.set_cell("cement", 0, "99")
    user.press("reading")
    user.wait()
    user.click(user.dialog(ReadingDialog).accept_button)
    user.wait()
    assert user.session.table["cement"][0] == 99


def test_spreadsheet_keys_select_and_paste(user, mixes):
    user.open(mixes)
    view, before = user.bench.data.cells, user.session.table
    user.click_cell(view, 1, 1)
    user.qtbot.keyClick(view, Qt.Key.Key_Space, Qt.KeyboardModifier.ShiftModifier)
    assert view.spans[0].width() == 4 and user.session.table is before
    user.click_cell(view, 1, 1)
    QApplication.clipboard().setText("1\t2\n3\t4\n")
    user.qtbot.keyClick(view, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    user.wait()
    assert [user.session.table[name][1:3].tolist() for name in ("water", "age")] == [[1, 3], [2, 4]]
    assert user.session.table.rows == 200


def test_roles_cannot_be_changed_before_they_are_known(user, mixes):
    user.session.preparing.use(ann.read_table(mixes), ann.Setup())
    user.session.editing.set_role(["age"], "ignore")
    assert user.bench.brief.roles.text() == "Looking at the columns…"
    user.wait()
    assert user.session.roles.inputs == ("cement", "water", "age")
