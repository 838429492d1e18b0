from PySide6.QtCore import Qt

from annstudio.gui.state import Tab


def epochs_drawn(user):
    user.wait()
    return int(user.bench.training.cards[0].figure.layers[0].x[-1])


def test_the_slider_goes_back_through_the_epochs_and_plays_to_the_end(user, mixes):
    user.open(mixes)
    assert not user.bench.replay.isVisible()
    user.set("trainer", "lm")
    user.set("epochs", "6")
    result, replay = user.train(), user.bench.replay
    assert epochs_drawn(user) == result.epochs and replay.words.text() == "finished"

    user.qtbot.keyClick(replay.slider, Qt.Key.Key_Home)
    user.qtbot.keyClick(replay.slider, Qt.Key.Key_Right)
    assert epochs_drawn(user) == 1 and replay.words.text() == "epoch 1"
    assert user.session.model is result.model

    user.click(replay.play)
    user.wait(lambda: replay.words.text() == "finished")
    assert epochs_drawn(user) == result.epochs
    user.tab(Tab.RESULTS)
    assert not replay.isVisible()
