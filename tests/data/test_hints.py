from dataclasses import replace

import numpy as np
import pytest

import annstudio as ann
from annstudio.data import dataset

RNG = np.random.default_rng(0)
A, B, NOISE = RNG.normal(size=(3, 300))
Y = 10 + A + B + NOISE / 3
CLASS = np.digitize(Y, [9, 11])
LABELS = np.array(["low", "middle", "high"])[CLASS]


def leaks(table, **choices):
    return " ".join(map(str, ann.train("linear", table, **choices).dataset.leaks))


@pytest.mark.parametrize(
    ("leak", "target"),
    [
        (Y, Y),
        (32 - 1.8e200 * Y, Y),
        (np.exp(Y), Y),
        (Y + NOISE / 10, Y),
        (np.where(np.arange(300) % 4, Y, np.nan), Y),
        (np.array([7, 1, 3])[CLASS], LABELS),
        (np.char.add(LABELS, np.where(A > 0, "+", "-")), LABELS),
        (CLASS + NOISE / 100, LABELS),
        (Y, LABELS),
        (LABELS, CLASS * 2.5 + NOISE / 100),
    ],
)
def test_a_give_away_reaches_the_notes_and_the_verdict(leak, target):
    result = ann.train("linear", {"a": A, "leak": leak, "b": B, "y": target})
    assert sum("“leak” alone gives “y” away" in note for note in result.notes) == 1
    assert "“leak” alone gives “y” away" in str(result.verdict)
    assert result.verdict.tone != "good"


@pytest.mark.parametrize(
    "table",
    [
        {"a": A, "b": B, "y": Y},
        {"a": A, "b": B, "y": LABELS},
        {"only": Y, "y": 2 * Y},
        {"a": A + 7 * (B > 0), "noise": NOISE, "y": B > 0},
        {"tie": np.arange(300) % 2, "b": B, "y": np.sort(CLASS).astype(str)},
        {"a": np.where(B > 1, -999, A), "b": B, "y": np.where(B > 1, -999, NOISE)},
        {"a": A, "b": A > 0, "y": np.arange(300) < 2},
    ],
    ids=["number", "class", "lone input", "clusters", "sorted", "shared mark", "rare class"],
)
def test_no_false_alarm(table):
    assert not leaks(table)


@pytest.mark.parametrize("derived", [Y - np.exp(A), Y / np.exp(A)])
def test_a_column_that_was_worked_out_from_the_target(derived):
    table = {"plan": np.exp(A), "derived": derived, "b": B, "noise": NOISE, "square": B**2, "y": Y}
    assert "“plan” and “derived” together give “y” exactly" in leaks(table)
    assert not leaks(table, inputs=["plan", "derived"])


def test_only_training_rows_are_judged():
    held = np.arange(300) >= 100
    assert leaks({"a": A, "leak": np.where(held, NOISE, Y), "y": Y}, test=held)
    assert not leaks({"a": A, "leak": np.where(held, Y, B), "y": Y}, test=held)


def test_testing_on_the_training_rows_is_pointed_out():
    table = {"a": A, "b": B, "y": Y}
    assert "100% of the test rows are also training rows" in str(ann.train("linear", table, test=table).verdict)


def test_nothing_is_searched_until_the_notes_are_read(monkeypatch):
    searches = []
    monkeypatch.setattr(dataset, "give_aways", lambda *given: searches.append(given) or ())
    result = ann.train("linear", {"a": A, "b": B, "y": Y})
    result.model.predict({"a": A, "b": B})
    assert not searches
    assert result.notes == result.notes == []
    assert len(searches) == 1


def test_notes_that_were_stored_are_not_doubled():
    data = ann.train("linear", {"a": A, "leak": Y, "y": Y}).dataset
    assert len(replace(data, notes=data.notes).notes) == 1


def test_whole_numbers_that_look_like_classes():
    def hinted(target, **choices):
        return any("classify it" in note for note in ann.train("linear", {"a": A, "y": target}, **choices).notes)

    assert hinted(CLASS + 3)
    assert not hinted(CLASS + 3, task="regress")
    assert not hinted(CLASS + 3, task="classify")
    assert not hinted(CLASS + 0.5)
    assert not hinted(np.rint(10 * Y))


def test_real_files(real_data):
    def notes(name, target=None):
        return " ".join(ann.train("linear", ann.read_table(real_data / name), targets=target).notes)

    water = notes("fort_collins_daily_water_weather.csv", "water_demand_mgd")
    assert "“plant_demand_mgd” alone gives" in water
    assert "“actual_projected_demand_ratio” together" in water
    assert "classify it" in notes("winequality-red.csv")
    assert "classify it" in notes("optdigits.tra")
    for name in ("concrete.csv", "iris.csv", "ENB2012_data.xlsx", "benchmark/yacht.csv", "benchmark/cancer1.csv"):
        assert " give" not in notes(name)


@pytest.mark.parametrize("formula", ["z = sin(x)*cos(y)", "z = x + y/10", "z = x + y*w/5", "y = 2*x", "y = sin(x)"])
@pytest.mark.parametrize("how", [{}, {"noise": 0.02}, {"layout": "grid"}])
def test_the_strongest_cause_is_no_give_away(formula, how):
    assert not leaks(ann.sample(formula, **how))


def test_a_bent_and_noisy_copy_is_a_give_away():
    copy = Y + (Y - 10) ** 2 / 20 + np.random.default_rng(1).normal(size=300) / 20
    assert "“copy” alone" in leaks({"a": A, "copy": copy, "y": Y})
