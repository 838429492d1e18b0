"""A committee is the weighted average of members that train exactly as they would alone."""

import numpy as np
import pytest

import annstudio as ann
from annstudio.examples import example
from annstudio.networks.multilayer.committee_inputs import knots_of, logarithm_of
from annstudio.networks.multilayer.committee_members import members_in
from annstudio.networks.pictures.structure import diagram
from annstudio.numerics.stages import forward

SMALL = "bp hidden=3 trainer=lm patience=0 epochs=20"


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    age, dose = np.exp(rng.normal(2, 1.2, 150)), rng.uniform(0, 1, 150)
    return {"age": age, "dose": dose, "y": np.log(age) + dose + rng.normal(0, 0.02, 150)}


def answers(network, table, seed=0):
    return ann.train(network, table, test=0, seed=seed).model.predict(table)["y"]


def committee(members):
    return ann.network("committee", members=members)


def test_it_averages_what_its_members_would_answer_alone(table):
    alone = [
        answers(members_in(SMALL)[0].network, table, seed=12),
        answers("grnn", table, seed=5),
        answers("rbf", table, seed=5),
    ]
    together = answers(committee(f"{SMALL} seed=7 share=2; grnn; rbf"), table, seed=5)
    np.testing.assert_allclose(together, np.average(alone, axis=0, weights=[2, 1, 1]), rtol=1e-9)


def test_logarithms_straighten_a_skewed_input(table):
    plain, logged = (ann.train(committee(text), table) for text in ("linear", "linear logarithms=yes"))
    assert logged.scores["test"]["y"]["rmse"] < plain.scores["test"]["y"]["rmse"] / 3
    assert [str(name) for name in diagram(logged.model).columns[0].names] == ["log age", "dose"]


def test_logarithms_keep_the_range_and_are_safe_far_outside_it():
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.lognormal(size=500), rng.normal(size=500), rng.random(500) < 0.05, np.ones(500)])
    stage = logarithm_of(x)
    assert stage.columns.tolist() == [0]
    np.testing.assert_allclose([stage(x).min(axis=0), stage(x).max(axis=0)], [x.min(axis=0), x.max(axis=0)])
    far = forward([stage], np.tile([[-1e300], [-5], [0], [1e300]], 4))[:, 0]
    assert np.all(np.diff(far) > 0) and abs(far).max() < 1e4


def test_it_saves_with_and_without_skewed_inputs(table, tmp_path):
    for inputs in (["age", "dose"], ["dose"]):
        model = ann.train(committee(f"{SMALL} logarithms=yes; grnn logarithms=yes; gmdh"), table, inputs=inputs).model
        ann.save(model, tmp_path / "net.ann")
        np.testing.assert_array_equal(ann.load(tmp_path / "net.ann").predict(table)["y"], model.predict(table)["y"])


def test_probabilities_need_every_member_to_give_them(table):
    classes = {**table, "y": np.where(table["y"] > 2.5, "high", "low")}
    given = ann.train(committee(f"{SMALL}; pnn"), classes).model.predict(classes)
    np.testing.assert_allclose(given["P(y=high)"] + given["P(y=low)"], 1)
    assert "P(y=high)" not in ann.train(committee(f"{SMALL}; linear"), classes).model.predict(classes)


def test_members_round_trip_through_text():
    [member] = members_in(" newff hidden = 8, 4 trainer=adam trainer.rate=0.02 share=0.25 logarithms=on ;")
    assert str(member) == "bp hidden=8,4 trainer=adam trainer.rate=0.02 share=0.25 logarithms=yes"
    assert members_in(str(member)) == (member,)


@pytest.mark.parametrize(
    ("members", "reason"),
    [
        (" ; ", "needs members"),
        ("bq", "no network"),
        ("som", "cannot be a member"),
        ("committee", "cannot be a member"),
        ("bp grnn", "goes between members"),
        ("bp hiden=3", "Did you mean"),
        ("bp share=0", "share must be"),
        ("bp; pnn", "can only classify"),
    ],
)
def test_mistakes_are_explained(table, members, reason):
    with pytest.raises(ann.AnnError, match=reason):
        ann.train(committee(members), table)


def test_in_the_example_the_average_beats_its_typical_member():
    alone, together = example("committee").train()
    assert together.epochs == 8
    assert together.scores["test"]["z"]["rmse"] < alone.scores["test"]["z"]["rmse"]
    [page] = [page for page in together.pages({}) if str(page.title) == "Members"]
    *members, average = page.pictures[0].draw().columns[1]
    assert average < 0.9 * np.mean(members)


def test_ramps_let_a_line_follow_a_zigzag_and_stay_flat_beyond_it():
    x = np.tile(np.arange(7.0), 6)
    zigzag = np.array([0, 3, 1, 4, -2, 5, 2.0])
    model = ann.train(committee("linear ramps=6"), {"x": x, "y": zigzag[x.astype(int)]}, test=0).model
    asked = np.array([-50, 0.25, 2.5, 5.9, 70])
    np.testing.assert_allclose(model.predict({"x": asked})["y"], np.interp(asked, np.arange(7), zigzag), atol=1e-9)


def test_ramps_hold_equal_shares_of_the_rows_and_skip_a_constant():
    x = np.column_stack([np.zeros(401), np.linspace(0, 1, 401) ** 3])
    columns, low, high = knots_of(x, 4)
    assert columns.tolist() == [1] * 4 and np.array_equal(low[1:], high[:-1])
    np.testing.assert_allclose(np.cbrt(high), [0.25, 0.5, 0.75, 1], atol=0.005)


def test_a_member_has_ramps_or_logarithms():
    with pytest.raises(ann.AnnError, match="not both"):
        committee("bp ramps=4 logarithms=yes")
