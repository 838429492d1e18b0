"""The decisions of a search, on made-up trials and with no clock."""

import numpy as np
import pytest

import annstudio as ann
from annstudio.analysis.search_race import Candidate, Race, best_mix
from annstudio.analysis.search_recipes import Designed, opening
from annstudio.analysis.search_trials import TOO_SLOW, Folds, Trial, fit, try_out
from annstudio.data.convert import as_table
from annstudio.networks.multilayer.committee_members import Member
from annstudio.training.experiment import Experiment

ROWS = 1000


def folds_of(most_rows=ROWS, **choices):
    rng = np.random.default_rng(0)
    a, b = rng.lognormal(size=(2, ROWS))
    table = as_table({"site": np.arange(ROWS) // 100 * 1.5, "a": a, "b": b, "y": np.log(a) + b})
    setup = ann.Setup(test=0, **choices)
    return Folds.of(Experiment(ann.network("linear"), table, setup).dataset, setup, most_rows)


def noise(seed):
    return np.random.default_rng(seed).normal(0, 0.3, (ROWS, 1))


def enter(race, name, misses, size=10, depth=5):
    candidate = race.candidates[Designed(name)] = Candidate(Designed(name), Member(network=ann.network("linear")))
    for own in np.split(misses, 5)[:depth]:
        candidate.record(Trial(own, 0.1, size, 0.1, np.empty((0, 2))))
    return candidate


def test_a_poor_candidate_is_dropped_and_a_close_one_goes_on():
    race = Race(folds_of())
    enter(race, "leader", noise(0))
    poor, close = enter(race, "poor", 2 * noise(0), depth=1), enter(race, "close", 1.05 * noise(0), depth=1)
    assert race.dropped(poor, race.gaps()[poor]) and race.most_promising(newcomers=True) is close
    close.busy = True
    assert race.most_promising(newcomers=True) is None


@pytest.mark.parametrize(("worse", "winner"), [(1.003, "small"), (1.1, "large")])
def test_the_smaller_of_two_equals_wins(worse, winner):
    race = Race(folds_of())
    decision = race.decide([enter(race, "large", noise(0), size=500), enter(race, "small", worse * noise(0))])
    assert decision.single.recipe.key == winner and list(decision.shares) == [decision.single]


def test_candidates_that_err_differently_are_mixed():
    race = Race(folds_of())
    shares = race.decide([enter(race, name, noise(seed)) for seed, name in enumerate("ab")]).shares
    assert list(shares.values()) == pytest.approx([0.5, 0.5], abs=0.1)


def test_independent_errors_are_weighted_by_inverse_variance():
    misses = np.array([noise(1), 2 * noise(2), 30 * noise(3)])
    assert best_mix(misses, np.zeros(3)) == pytest.approx([0.8, 0.2, 0], abs=0.06)
    assert best_mix(misses, np.array([0, 0.75, 0])) == pytest.approx([0.5, 0.5, 0], abs=0.08)


def test_folds_follow_the_split_and_may_be_a_sample():
    assert np.all(np.diff(folds_of(split="order").fold_of) >= 0)
    by_site = folds_of(split_by="site").fold_of.reshape(10, 100)
    assert np.ptp(by_site, axis=1).max() == 0 and len(set(by_site[:, 0])) == 5
    assert np.bincount(folds_of(most_rows=500).fold_of).tolist() == [100] * 5


def test_every_recipe_trains_and_leaves_the_same_rows_to_learn_from():
    folds = folds_of(most_rows=100)
    recipes = opening(folds.problem, sampled=False)
    assert {recipe.logarithms for recipe in recipes} == {True, False}
    for recipe in [*recipes, *recipes[1].neighbours(), *recipes[2].neighbours()]:
        member = recipe.member(folds.problem, 0.005)
        assert not member.learner.uses_validation(10**6) and member.learner.reach() == (-1, 1)
        assert np.square(try_out(member, folds, 0, 0, 60).misses).mean() < 2, recipe


def test_training_that_runs_out_of_time_is_thrown_away():
    problem = folds_of().problem
    assert fit(opening(problem, sampled=False)[1].member(problem, 1), problem, 0, 0) == TOO_SLOW
