"""What every kind must do. A new kind is found and tested here without being listed."""

import json
import subprocess
import sys
from functools import cache

import numpy as np
import pytest

import annstudio as ann
from annstudio.cli import run as command
from annstudio.core.figures import Notice
from annstudio.core.progress import Cancelled
from annstudio.core.settings import Option, declared
from annstudio.core.table import blanks, cell_text, is_number
from annstudio.examples import examples
from annstudio.examples.base import Example
from annstudio.gui.state import Tab
from annstudio.training.experiment import Experiment

every_kind = pytest.mark.parametrize("key", ann.kinds())


def example_of(key):
    """The kind's first featured example run, or else its first."""
    ordered = sorted(examples().values(), key=lambda example: not example.featured)
    runs = [run for example in ordered for run in example.runs if run.network.key == key]
    assert runs, f"{key} has no example"
    return runs[0]


def experiment_of(key, network=None):
    run = example_of(key)
    return Experiment(network or run.network, run.table(), run.setup, None if network else run.start)


@cache
def trained(key):
    return experiment_of(key).train()


def assert_same(first, second):
    assert list(first) == list(second)
    for name in first:
        np.testing.assert_array_equal(first[name], second[name], err_msg=name)


def variants(settings, prefix=""):
    """For every setting, also within each option, some text that changes it."""
    for name, about in declared(type(settings)).items():
        if about.choices:
            yield from ({prefix + name: key} for key in about.choices)
        elif about.kind is bool:
            yield from ({prefix + name: text} for text in ("yes", "no"))
        elif about.kind is not str:
            value = (
                min(max(3, about.low), about.high) if about.kind is not float else np.clip(0.25, about.low, about.high)
            )
            yield {prefix + name: cell_text(float(value))}
        for key, option in about.options.items():
            yield from ({prefix + name: key} | inner for inner in variants(option(), f"{prefix}{name}."))


@every_kind
def test_it_describes_itself(key):
    kind = ann.kinds()[key]
    assert issubclass(kind, Option) and getattr(ann, kind.__name__) is kind
    assert str(kind.title) and str(kind.summary).endswith(".")
    assert all(str(about.help).endswith(".") for _, about, _ in kind().walk())
    assert all(ann.network(alias).key == key for alias in kind.aliases)


@every_kind
def test_it_learns_its_example(key):
    result = trained(key)
    assert result.verdict.tone != "bad" and result.beats_baseline is not False
    assert result.stop_reason not in ("diverged", "stopped")
    assert all(np.isfinite(array).all() for array in result.model.weights.values())
    for scores in result.scores["train"].values():
        assert scores.get("accuracy", 1) >= 0.9 and scores.get("r2", 1) >= 0.8
    if result.epochs > 1:
        errors = result.history["train"][result.history["start"] == result.outcome.start]
        assert errors.min() < errors.max()


@every_kind
def test_its_defaults_work(key):
    result = experiment_of(key, ann.network(key)).train()
    assert result.verdict.tone != "bad", result.verdict


@every_kind
def test_the_same_seed_gives_the_same_weights_watched_or_not(key):
    seen = []
    again = experiment_of(key).train(seen.append)
    assert_same(again.model.weights, trained(key).model.weights)
    assert [epoch.train for epoch in seen] == again.history["train"].tolist()


@every_kind
def test_it_can_be_stopped_at_its_first_epoch(key):
    def stop(_):
        raise Cancelled

    experiment = experiment_of(key)
    run = experiment.run()
    with pytest.raises(Cancelled):
        run.train(stop)
    result = experiment.result(run.outcome())
    assert result.stop_reason == "stopped" and str(result.verdict)
    assert all(picture.draw() for page in result.pages({}) for picture in page.pictures)


@every_kind
def test_predicting_has_no_side_effects_and_rows_do_not_affect_each_other(key):
    model, table = trained(key).model, example_of(key).table()
    if not model.predicts:
        with pytest.raises(ann.AnnError, match="nothing to save or predict"):
            model.predict(table)
        return
    answers = model.predict(table)
    unanswered = model.network.memory(model.weights) if model.forecasts else 0
    assert answers.rows == table.rows and not blanks(next(iter(answers.values())))[unanswered:].any()
    assert_same(answers, model.predict(table))
    # In a series a row depends on those before it, but never on those after it.
    rows = slice(-1, None) if model.by_row else slice(unanswered + 5)
    for name, alone in model.predict(table.take(rows)).items():
        expected = answers[name][rows][-1]
        assert alone[-1] == (pytest.approx(expected, rel=1e-9, abs=1e-9, nan_ok=True) if is_number(alone) else expected)
    assert model.predict(table.take(slice(0))).rows == 0


def test_saving_and_loading_in_a_new_process_changes_no_prediction(tmp_path):
    keys = [key for key in ann.kinds() if trained(key).model.predicts]
    for key in keys:
        ann.save(trained(key).model, tmp_path / f"{key}.ann")
        ann.save_csv(example_of(key).table(), tmp_path / f"{key}.csv")
    script = (
        "import sys, annstudio as ann\n"
        "for stem in sys.argv[1:]:\n"
        "    ann.save_csv(ann.load(stem + '.ann').predict(ann.read_table(stem + '.csv')), stem + '.theirs')"
    )
    subprocess.run([sys.executable, "-c", script, *(str(tmp_path / key) for key in keys)], check=True)
    for key in keys:
        model = trained(key).model
        ann.save_csv(model.predict(example_of(key).table()), tmp_path / "ours")
        assert (tmp_path / f"{key}.theirs").read_bytes() == (tmp_path / "ours").read_bytes(), key
        loaded = ann.load(tmp_path / f"{key}.ann")
        if model.forecasts and not model.inputs.codes:
            assert_same(loaded.forecast(5), model.forecast(5))
        assert (loaded.network, str(loaded.verdict)) == (model.network, str(model.verdict))


@every_kind
def test_settings_round_trip_through_text(key):
    for change in variants(ann.network(key)):
        network = ann.network(key, **change)
        assert change.items() <= network.as_text().items()
        assert ann.network(key, **network.as_text()) == network == ann.network(key, **network.unusual())


@every_kind
def test_settings_round_trip_through_the_panel(key, user):
    # Where inputs are mapped to a target, the panel hides the settings that only forecasts have.
    run = example_of("narx" if "horizon" in ann.network(key).as_text() else key)
    user.session.preparing.use(run.table(), run.setup)
    user.pick(key)
    for change in variants(ann.network(key)):
        user.click(user.bench.settings.reset)
        for name, text in change.items():
            user.set(name, text, user.bench.settings.network)
        assert user.session.network == ann.network(key, **change)


@every_kind
def test_settings_round_trip_through_the_command_line_and_the_file(key, tmp_path, capsys):
    run = example_of(key)
    ann.save_csv(run.table(), tmp_path / "table.csv")
    arguments = ["train", key, str(tmp_path / "table.csv"), "--json"]
    arguments += [f"--set={name}={text}" for name, text in run.network.as_text().items()]
    arguments += [f"--{name.replace('_', '-')}={text}" for name, text in run.setup.unusual().items()]
    arguments += [f"--target={name}" for name in run.setup.targets or ()]
    arguments += [f"--input={name}" for name in run.setup.inputs or ()]
    expected = experiment_of(key, run.network).train().model
    assert command([*arguments, *(["-o", str(tmp_path / "net.ann")] if expected.predicts else [])]) == 0
    assert json.loads(capsys.readouterr().out)["settings"] == expected.network.as_text()
    if expected.predicts:
        assert_same(ann.load(tmp_path / "net.ann").weights, expected.weights)


@every_kind
def test_every_figure_draws_live_and_afterwards(key, user):
    def look_at_every_page(board):
        for at in range(board.pills.count()):
            board.pills.setCurrentIndex(at)
            user.wait(lambda: not board.working)
            assert board.cards and not user.window.grab().isNull()
            assert not all(isinstance(card.figure, Notice) for card in board.cards)
        board.pills.setCurrentIndex(0)

    run, session = example_of(key), user.session
    session.preparing.use(run.table(), run.setup, run.network)
    user.press("step")
    user.wait(lambda: bool(user.bench.training.cards))
    look_at_every_page(user.bench.training)
    if session.learning:
        user.press("stop")
    user.wait()
    session.running.run_example(Example(key, run.network.title, run.network.summary, [run]))
    user.wait()
    assert_same(session.shown.result.model.weights, trained(key).model.weights)
    for tab, board in ((Tab.TRAINING, user.bench.training), (Tab.RESULTS, user.bench.results)):
        user.tab(tab)
        user.wait()
        assert board.pills.count()
        look_at_every_page(board)
    user.tab(Tab.PREDICT)
    user.wait()
    assert user.bench.verdict.verdict.text() == str(trained(key).verdict)
