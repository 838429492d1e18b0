"""Long and wide files, whose middle goes the quick way."""

import numpy as np
import pytest

from annstudio.core.errors import TooLargeError
from annstudio.core.progress import Cancelled, watched_by
from annstudio.data.reading import limits, reader, text

COUNT = 12_000


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(text, "_HEAD_CHARACTERS", 2000)
    monkeypatch.setattr(text, "_BLOCK_CHARACTERS", 20_000)
    monkeypatch.setattr(text, "_SMALLEST_BLOCK", 1000)


def long_text(changes=None, end=""):
    lines = ["n,x,soil"] + [f"{n},{n / 4},{('clay', 'loam', 'NA')[n % 3]}" for n in range(COUNT)]
    for line, change in (changes or {}).items():
        lines[line - 1] = change
    return "\n".join(lines) + "\n" + end


@pytest.mark.parametrize(
    "content",
    [
        long_text(),
        long_text().replace(",", ";").replace(".", ","),
        long_text().replace(",", "   "),
        long_text(end="Total,5,\n\nSource: a logger\n" + ",,\n" * 9000),
        long_text({5000: "", 7000: ",,", 9000: "n,x,soil", 11_000: "# paused here"}),
        long_text({5000: "1,NA,clay", 7000: "1,about 3,clay", 9000: "1,inf,clay", 11_000: "1,−2,clay"}),
        long_text({5000: '1,2,"two\nlines"', 7000: '1,2, "quoted"', 9000: '1,2,5" pipe', 11_000: "1,x,clay"}),
        long_text(dict.fromkeys(range(3000, COUNT), "A7,1,clay") | {2: "007,1,clay"}),
        "a;b\n" + "1;2\n" * COUNT + "1.234;2,5\n" * COUNT,
        "a,b\n" + "1,2\n" * COUNT + '"1,5",2\n' * COUNT,
        "a,b\n" + "1,2\n" * COUNT + "1.5,\n" * COUNT,
        "a,b\n" + "x,y\n" * COUNT + "a,b\n\n" + "z,y\n" * COUNT,
        "a\n" + "1.5\n" * COUNT + "\n" + "2\n" * COUNT,
    ],
    ids=range(13),
)
def test_the_quick_way_agrees_with_the_careful_one(reading_of, plain, monkeypatch, content):
    quick = reading_of(content).table
    monkeypatch.setattr(reader, "_HEAD_ROWS", 10**9)
    monkeypatch.setattr(reader, "_HEAD_CELLS", 10**9)
    careful = reading_of(content).table
    assert plain(quick) == plain(careful)
    assert quick.notes == careful.notes


def test_values_and_lines_far_down(reading_of):
    table = reading_of(long_text({9002: "9000,about 3,clay"})).table
    assert np.array_equal(table["n"], np.arange(COUNT))
    assert table.blanked["soil"]["NA"].tolist() == list(range(2, COUNT, 3))
    assert "“about 3” on line 9,002" in table.notes[0]


def test_chosen_lines_far_down(reading_of):
    table = reading_of(long_text(), rows="5002-8001,11002").table
    assert table["n"].tolist() == [*range(5000, 8000), 11_000]


def test_preview_reads_the_head_and_leaves_open_what_later_rows_settle(reading_of):
    content = "day,x\n" + "01/02/2026,1\n" * COUNT + "13/02/2026,1\n"
    preview = reading_of(content, preview=True)
    assert (len(preview.raw), preview.guessed.date_order, preview.doubtful) == (100, None, True)
    assert preview.table.rows < COUNT / 4
    assert reading_of(content).guessed.date_order == "dmy"


def test_progress_and_cancel(reading_of):
    shares = []

    def watcher(doing, done):
        shares.append(done or 0)
        if shares[-1] > 0.5:
            raise Cancelled

    with watched_by(watcher), pytest.raises(Cancelled):
        reading_of(long_text())
    assert 0 < shares[-2] < shares[-1] < 0.8


def test_ten_thousand_columns(reading_of):
    table = reading_of(",".join(f"c{n}" for n in range(10_000)) + ("\n" + ",".join(["0.5"] * 10_000)) * 12).table
    assert (table.rows, len(table), table["c9999"][11]) == (12, 10_000, 0.5)


def test_limits(reading_of, monkeypatch):
    with pytest.raises(TooLargeError, match="columns"):
        reading_of(",".join(["1"] * (limits.MOST_COLUMNS + 1)))
    monkeypatch.setattr(limits, "MOST_ROWS", 5000)
    with pytest.raises(TooLargeError, match="rows="):
        reading_of(long_text())
    assert reading_of(long_text(), rows="1-3001").table.rows == 3000
