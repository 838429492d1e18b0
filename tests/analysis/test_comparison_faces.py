"""The examples, the pictures and the command of comparisons."""

import argparse
import json

import numpy as np

import annstudio as ann
from annstudio.analysis.comparison import compare
from annstudio.analysis.standings import Contender, Standings
from annstudio.analysis.standings_pictures import standings_pictures
from annstudio.cli import compare as command
from annstudio.cli import run
from annstudio.core.figures import Curve, Notice, Tiles
from annstudio.core.resources import resource
from annstudio.core.text import msg
from annstudio.examples import example
from annstudio.examples.tables import CURVE


def networks(name):
    return [one for one in example(name).compare().contenders if one.network]


def drawn(standings):
    return [picture.draw() for picture in standings_pictures(standings, {})]


def test_more_hidden_units_fit_the_curve_closer():
    errors = {int(one.values[0]): np.median(one.errors) for one in networks("compare-hidden")}
    assert list(errors) == list(range(2, 12)) and errors[2] > 10 * errors[5] > 100 * errors[11]


def test_lm_beats_gdx_which_beats_gd():
    lm, gdx, gd = (one.errors for one in networks("compare-trainers"))
    assert len(lm) == 10 and np.median(lm) < np.median(gdx) < np.median(gd)


def test_slow_good_and_oscillating_rates_share_one_plot():
    curves = {str(layer.label): layer.y for layer in drawn(example("compare-rates").compare())[-1].layers}
    slow, good, wild = (curves[f"Learning rate = {rate}"] for rate in (0.01, 0.3, 0.8))
    assert good[-1] < slow[-1] / 5 and np.mean(np.diff(wild) > 0) > 0.3


def test_a_tighter_goal_costs_epochs():
    loose, tight = networks("compare-goals")
    assert tight.mean < loose.mean / 2 and tight.epochs > 5 * loose.epochs


def test_local_bp_is_no_better_than_online_bp():
    best = min(networks("bp-remedies"), key=lambda one: one.mean)
    assert best.network.trainer.key == "sgd"


def test_representative_rows_meet_as_many_random_ones(capsys):
    assert run(["example", "bp-remedies-rows"]) == 0
    printed = capsys.readouterr().out
    assert "split=representative" in printed and "split=random" in printed and "could be chance" in printed


def test_two_settings_give_lines_and_a_heat_map():
    network = ann.network("bp", trainer="lm")
    standings = compare(network, CURVE(), sweep={"hidden": [2, 3, 6], "epochs": [2, 20]}, seeds=1)
    lines, heat, _ = drawn(standings)
    assert [str(one.label) for one in lines.layers if isinstance(one, Curve)][:2] == ["Epochs = 2", "Epochs = 20"]
    assert [str(axis.label) for axis in (lines.x, heat.x, heat.y)] == ["Hidden units", "Hidden units", "Epochs"]
    assert isinstance(tiles := heat.layers[0], Tiles) and (heat.x.names, heat.y.names) == (["2", "3", "6"], ["2", "20"])
    assert tiles.values[(tiles.x == 2) & (tiles.y == 1)] == standings.contenders[5].mean


def test_pictures_of_a_hundred_contenders_and_of_none():
    curve = np.array([[0, 1], [1, 0.5]])
    many = [
        Contender("BP", ann.network("bp", hidden=size), errors=np.array([1 / size]), curve=curve)
        for size in range(1, 101)
    ]
    ranking, curves = drawn(Standings(msg("RMSE"), many))
    assert list(map(str, ranking.y.names[:2])) == ["1. 100", "2. 99"] and len(ranking.y.names) < 20
    assert 0 < sum(bool(layer.label) for layer in curves.layers) <= 10
    assert all(isinstance(figure, Notice) for figure in drawn(Standings(msg("RMSE"), swept=("a", "b"))))


def test_the_command(capsys, tmp_path):
    command.declare(parser := argparse.ArgumentParser())
    words = ["bp,pnn", str(resource("examples", "iris.csv")), "--sweep", "hidden=2:3", "--set", "trainer=scg"]
    words += ["--validation", "k-fold", "--folds", "3", "--json", "-o", str(tmp_path / "board.csv")]
    command.run(parser.parse_args(words))
    printed = json.loads(capsys.readouterr().out)
    assert printed["measure"] == "% wrong on 3 folds"
    assert [(row["hidden"], row["trials"]) for row in printed["rows"][:3]] == [("2", 3), ("3", 3), ("", 3)]
    assert ann.read_table(tmp_path / "board.csv").rows == 5
