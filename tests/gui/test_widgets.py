from PySide6.QtGui import QFont, QFontMetrics

from annstudio.gui.widgets import fitted


def test_a_long_name_loses_its_units_before_its_middle(qapp):
    metrics, name = QFontMetrics(QFont()), "Blast furnace slag (component 2)(kg in a m^3 mixture)"

    def within(text):
        return fitted(name, metrics, metrics.horizontalAdvance(text))

    assert within(name) == name
    assert within("Blast furnace slag (component 2)…..") == "Blast furnace slag (component 2)…"
    assert within("Blast furnace slag…..") == "Blast furnace slag…"
    assert within("Blast…slag").startswith("Bla") and within("Blast…slag").endswith("ag")
