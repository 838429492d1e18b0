"""The Training and Results tabs: boards of the shown run's pages."""

from annstudio.core.text import Message, msg
from annstudio.gui.figures.board import Board, Content
from annstudio.gui.intents import Session


def training_tab(session: Session) -> Board:
    def content() -> Content:
        record = session.shown
        at_rest = record is not session.learning or session.paused or (session.pace or 1000) <= 10
        return Content(record, record.snapshot().live_pages if record else list, _nothing_live(session), at_rest)

    board = _board(session, Board(session, content))
    session.framed.connect(board.refresh)
    board.painted.connect(session.running.painted)
    return board


def results_tab(session: Session) -> Board:
    def content() -> Content:
        record = session.shown
        waiting = msg("The results appear here when training ends.")
        empty = waiting if record and record is session.learning else _nothing_live(session)
        return Content(record, record.snapshot().result_pages if record else list, empty)

    return _board(session, Board(session, content))


def _board(session: Session, board: Board) -> Board:
    session.runs_changed.connect(board.refresh)
    session.options_changed.connect(board.refresh)
    board.chosen.connect(session.running.set_options)
    return board


def _nothing_live(session: Session) -> Message:
    record = session.shown
    if record is None or not (record.model or record.error or record is session.learning):
        return msg("Choose a network on the left, then press Train.")
    if record is session.learning:
        return session.doing or msg("Getting ready…")
    if record.error:
        return msg("This run could not be trained. The reason is below.")
    return msg(
        "This network was opened from a file. Its training is not stored with it; see the Results and Predict tabs."
    )
