"""Importance, what if, best inputs and intervals, against answers that are known."""

import csv
import io
from dataclasses import replace

import numpy as np
import pytest

import annstudio as ann
from annstudio import cli
from annstudio.analysis.explain import importance_pictures
from annstudio.analysis.explain.conformal import in_words
from annstudio.analysis.explain.ranking import importance_pages
from annstudio.analysis.explain.shuffling import shuffled
from annstudio.analysis.explain.what_if import answer_at, point_with
from annstudio.analysis.explain.what_if_pictures import what_if_pages
from annstudio.core.figures import Plot
from annstudio.core.progress import Cancelled, watched_by
from annstudio.data.convert import as_table
from annstudio.networks.base import Task

QUICK = {"epochs": 15}


def parabola(count, seed):
    rng = np.random.default_rng(seed)
    a, b, c = rng.uniform(-1, 1, (3, count))
    return {"c": c, "b": b, "a": a, "y": 3 * a + b**2 + rng.normal(0, 0.1, count)}


def fields(count=150):
    """Loam adds 4 and sand takes 2, whatever the rain. The day does nothing."""
    rng = np.random.default_rng(3)
    rain, soil = rng.uniform(0, 10, count), rng.integers(3, size=count)
    return {
        "rain": rain,
        "soil": np.array(["clay", "loam", "sand"])[soil],
        "day": np.datetime64("2026-01-01") + rng.integers(300, size=count),
        "yield": 0.2 * rain + np.array([0, 4, -2])[soil],
    }


def sizes():
    x, noise = np.random.default_rng(4).uniform(0, 3, (2, 150))
    return {"noise": noise, "x": x, "size": np.array(["small", "middling", "large"])[x.astype(int)]}


@pytest.fixture(scope="module")
def curved():
    return ann.train("bp", parabola(1500, 0))


@pytest.fixture(scope="module")
def farm():
    return ann.train("linear", fields(), inputs=["rain", "soil", "day"])


@pytest.fixture(scope="module")
def sorter():
    return ann.train(ann.network("bp", hidden=4, trainer="scg", epochs=60), sizes())


def test_the_useless_input_ranks_last_and_each_rise_is_what_theory_gives(curved):
    found = ann.importance(curved)
    assert list(found["input"]) == ["a", "b", "c"]
    # Shuffling a term adds twice its variance to the squared error: 3 for 3a, and 4/45 for b².
    np.testing.assert_allclose(found["importance"], np.sqrt(0.01 + 2 * np.array([3, 4 / 45, 0])) - 0.1, 0.1, 0.002)
    assert (found["spread"][:2] > 0).all() and (found["spread"][:2] < found["importance"][:2] / 5).all()
    assert found["garson"].argmin() == 2 and "225 test rows" in found.notes[0]
    assert importance_pictures(curved)[0].draw().y.names == ["a", "b", "c"]


def test_a_category_is_shuffled_whole(farm):
    found = ann.importance(farm)
    assert list(found) == ["input", "importance", "spread"] and list(found["input"]) == ["soil", "rain", "day"]
    effects = farm.dataset.parts["test"].x[:, 1:4] @ [0, 4, -2]
    assert found["importance"][0] == pytest.approx(np.sqrt(2 * effects.var()), rel=0.1)


def test_garson_and_olden_on_a_worked_example():
    table = {"p": [-1, 1, 0], "q": [1, -1, 0.5], "r": [0, 1, -1], "y": [-1, 0.5, 1]}
    start = {"W1": [[2, -1, 1], [-1, 0, 4]], "b1": [0, 0], "W2": [[3, -1]], "b2": [0]}
    network = ann.network("bp", hidden=2, trainer="gd", epochs=0)
    found = ann.importance(ann.train(network, table, inputs=["p", "q", "r"], start=start).model)
    # The first unit deals 3 out as 2:1:1, and the second 1 as 1:0:4. That gives 1.7, 0.75 and 1.55, of 4.
    assert list(found["input"]) == ["p", "r", "q"] and "importance" not in found
    np.testing.assert_allclose(found["garson"], [0.425, 0.3875, 0.1875])
    np.testing.assert_allclose(found["olden"], [2 * 3 + 1, 3 - 4, -3])


def test_olden_is_the_slope_of_a_deep_linear_network():
    network = ann.network("bp", hidden=(3, 2), transfer="purelin", trainer="lm")
    table = parabola(100, 0)
    found = ann.importance(ann.train(network, table | {"y": 2 * table["a"] - table["b"]}, scaling="none"))
    assert "garson" not in found and "one hidden layer" in found.notes[1]
    np.testing.assert_allclose(found["olden"], [2, -1, 0], atol=1e-4)


def test_importance_for_classes_clusters_and_series(sorter):
    found = ann.importance(sorter)
    assert found["input"][0] == "x" and found["importance"][0] > 0.5 and found["olden(large)"][0] > 0
    rng = np.random.default_rng(0)
    blobs = {"jitter": rng.normal(0, 0.1, 200), "side": np.repeat([-5, 5], 100) + rng.normal(0, 0.1, 200)}
    found = ann.importance(ann.train(ann.network("competitive", units=2), blobs, scaling="none"))
    np.testing.assert_allclose(found["importance"], [0.5, 0], atol=0.05)
    push, idle = rng.normal(size=(2, 300))
    series = {"idle": idle, "push": push, "y": 2 * np.roll(push, 1)}
    result = ann.train(ann.network("narx", delays=2, hidden=2), series, inputs=["idle", "push"])
    for found in (ann.importance(result), ann.importance(result.model, series)):
        assert found["input"][0] == "push" and found["importance"][0] > 20 * found["importance"][1]
        assert "y (its own past)" in found["input"]


def test_a_long_table_is_sampled():
    assert "2,000 test rows" in ann.importance(ann.train("linear", parabola(30_000, 0))).notes[0]


def test_responses_follow_the_known_function(curved, farm, sorter):
    curve = ann.response(curved.model, "b", at={"A": 0.5})
    np.testing.assert_allclose(curve["y"], 1.5 + curve["b"] ** 2, atol=0.05)
    grid = ann.response(farm, "rain", "soil", steps=4, at={"day": "2026-03-01"})
    assert list(grid["soil"]) == ["clay"] * 4 + ["loam"] * 4 + ["sand"] * 4
    np.testing.assert_allclose(grid["yield"], 0.2 * grid["rain"] + np.repeat([0, 4, -2], 4), atol=1e-9)
    assert ann.response(farm, "day")["day"].dtype.kind == "M"
    assert list(ann.response(sorter, "x", steps=3)["size"]) == ["small", "middling", "large"]


def test_the_pictures_show_the_same_answers(farm):
    curves, plane = what_if_pages(farm.model, None, {"point": {0: 5.0, 1: 1}, "map up": 1})
    line, here = curves.pictures[0].draw().layers
    np.testing.assert_allclose([*line.y, *here.y], [*(4 + 0.2 * line.x), 5], atol=1e-9)
    image = plane.pictures[0].draw().layers[0]
    np.testing.assert_allclose(image.values - image.values[0], np.broadcast_to([[0], [4], [-2]], (3, 80)), atol=1e-9)


@pytest.mark.parametrize("near", [True, False])
def test_the_optimiser_finds_the_known_optima(curved, near):
    low, high = (ann.best_inputs(curved, goal, near=near) for goal in ("min", "max"))
    np.testing.assert_allclose([low["a"], low["b"], low["predicted y"]], [[-1], [0], [-3]], atol=0.05)
    np.testing.assert_allclose([high["a"], abs(high["b"]), high["predicted y"]], [[1], [1], [4]], atol=0.05)
    assert "edge of the training range in a," in low.notes[0] and "hardly depends on c" in low.notes[-1]


def test_a_value_is_hit_with_inputs_held_or_said_to_be_out_of_reach(curved):
    found = ann.best_inputs(curved.model, 1.75, fixed={"b": 0.5})
    assert found["predicted y"] == pytest.approx(1.75, abs=1e-4) and found["b"] == 0.5
    assert found["a"] == pytest.approx(0.5, abs=0.02) and not any("edge" in note for note in found.notes)
    found = ann.best_inputs(curved.model, 9)
    assert "come closest" in found.notes[0] and found["predicted y"] == pytest.approx(4, abs=0.05)


def test_best_inputs_among_categories_classes_and_switches(farm, sorter):
    assert [ann.best_inputs(farm, goal)["soil"][0] for goal in ("max", "min", 1)] == ["loam", "sand", "clay"]
    wettest = farm.model.inputs.codes[0].high
    assert ann.best_inputs(farm.model, fixed={"soil": "Sand"})["predicted yield"] == pytest.approx(0.2 * wettest - 2)
    found = ann.best_inputs(sorter, "middling")
    assert 1.2 < found["x"][0] < 1.8 and found["P(size=middling)"][0] > 0.9
    on, x = np.arange(60) % 2, np.random.default_rng(0).random(60)
    found = ann.best_inputs(ann.train("linear", {"on": on, "x": x, "y": 10 * on + x}), 6)
    assert found["on"] == 1 and "come closest" in found.notes[0]


def test_a_mix_that_no_row_has_is_avoided_or_flagged():
    p, gap = np.random.default_rng(0).uniform((0, -0.05), (1, 0.05), (300, 2)).T
    result = ann.train("linear", {"p": p, "q": p + gap, "y": gap})
    wild, tame = (ann.best_inputs(result, near=near) for near in (False, True))
    assert wild["predicted y"] > 0.9 and any("No training row" in note for note in wild.notes)
    assert 0.04 < tame["predicted y"] < 0.12 and not any("No training row" in note for note in tame.notes)


def rooms():
    """The surface follows from the walls and the roof, and their three medians do not fit together."""
    rng = np.random.default_rng(0)
    wall, roof = np.array([(240, 220), (290, 110), (320, 220), (340, 120), (410, 120)], float)[np.arange(200) % 5].T
    glass = rng.random(200)
    return {"surface": wall + 2 * roof, "wall": wall, "roof": roof, "glass": glass, "load": wall / roof + glass}


def test_inputs_that_depend_on_each_other_start_and_stay_together():
    result = ann.with_intervals(ann.train(ann.network("bp", hidden=6, trainer="lm", epochs=40), rooms()))
    model, data = result.model, result.dataset
    start = point_with(model.inputs, {}, data)
    assert start[0] == start[1] + 2 * start[2] and answer_at(model, start, data)[1] == ""
    assert "no training row is like" in answer_at(model, start + np.array([10, 0, 0, 0]), data)[1][0]
    for goal, end in (("max", 410 / 120 + 1), ("min", 240 / 220)):
        best = ann.best_inputs(result, goal)
        assert best["surface"] == pytest.approx(best["wall"] + 2 * best["roof"], abs=1)
        assert best["predicted load"] == pytest.approx(end, abs=0.15) and "load low" in best


def test_a_far_answer_is_warned_of_and_a_missing_table_is_noted():
    p, gap = np.random.default_rng(0).uniform((0, -0.05), (1, 0.05), (300, 2)).T
    model = ann.with_intervals(ann.train("linear", {"p": p, "q": p + gap, "y": gap})).model
    usual, wild = model.predict({"p": [0.5, 0.1], "q": [0.52, 0.9]})["warning"]
    assert usual == "" and "the answer is far outside the training range of y" in wild
    asked, free = (ann.best_inputs(model, near=near) for near in (True, False))
    assert "Without the training table" in asked.notes[-1] and asked.notes[:-1] == free.notes
    assert "y low" not in asked


def test_whole_numbers_stay_whole_and_the_others_make_up_for_it(tmp_path):
    rng = np.random.default_rng(0)
    table = {"n": rng.integers(3, 9, 100), "x": rng.random(100)}
    ann.save(ann.train("linear", table | {"y": table["n"] + table["x"]}).model, tmp_path / "n.ann")
    found = ann.best_inputs(ann.load(tmp_path / "n.ann"), 4.3)
    assert found["n"] == 4 and found["x"] == pytest.approx(0.3, abs=1e-3)


def test_intervals_repeat_every_run_even_in_a_reopened_project(tmp_path):
    table, start = as_table(parabola(80, 0)), {"W1": np.eye(3), "b1": [0] * 3, "W2": [[1] * 3], "b2": [0]}

    def trained(epochs, start, test=None):
        network = ann.network("bp", hidden=3, trainer="gd", epochs=epochs)
        return ann.train(network, table, start=start, validation=0, test=test)

    first, at_once = trained(30, start), ann.with_intervals(trained(32, start))
    further = trained(2, first.model)
    run = ann.Entry(1, further.requested, table, result=further)
    ann.save_project(ann.Project(table, further.requested, runs=[run]), tmp_path / "p.annproj")
    reopened = ann.load_project(tmp_path / "p.annproj").runs[0].result
    assert [one.continued for one in (first, further, reopened)] == [False, True, True]
    for one in (further, reopened, trained(0, reopened.model)):
        assert ann.with_intervals(one).intervals.half_widths == pytest.approx(at_once.intervals.half_widths)

    ann.save(first.model, tmp_path / "n.ann")
    with pytest.raises(ann.AnnError, match="went on from a network file"):
        ann.with_intervals(trained(2, ann.load(tmp_path / "n.ann")))
    with pytest.warns(UserWarning), pytest.raises(ann.AnnError, match="other training rows"):
        ann.with_intervals(trained(2, first.model, test=0.4))


@pytest.mark.parametrize("key", ["bp", "rbf", "linear"])
def test_weights_that_were_learnt_from_the_rows_get_no_intervals(key):
    settings = {"bp": {"hidden": 4, "trainer": "lm"}, "rbf": {"design": "gradient"}, "linear": {"trainer": "lms"}}[key]
    network, table = ann.network(key, **settings), parabola(80, 0)
    again = ann.train(network, table, start=ann.train(network, table).model.weights)
    with pytest.raises(ann.AnnError, match="already fit these rows"):
        ann.with_intervals(again)


def test_columns_are_matched_by_position_only_when_asked(tmp_path, capsys):
    a, b = np.random.default_rng(0).random((2, 40))
    model, net, data = (
        ann.train("linear", {"a": a, "b": b, "y": 9 + a - b}).model,
        tmp_path / "n.ann",
        tmp_path / "d.csv",
    )
    for table in ({"b": a, "a": b}, {"p": a, "q": b, "r": 9 + a}, {"r": 9 + a, "p": a, "q": b}):
        np.testing.assert_allclose(model.annotate(table, by_position=True)["predicted y"], 9 + a - b)
    with pytest.raises(ann.AnnError, match="in this order: a, b"):
        model.annotate({"p": a}, by_position=True)
    ann.save(model, net)
    ann.save_csv(as_table(table), data)
    assert cli.run(["predict", str(net), str(data)]) == 2 and "add --by-position" in capsys.readouterr().err
    assert cli.run(["predict", str(net), str(data), "--by-position"]) == 0
    printed = capsys.readouterr()
    assert "p → a; q → b" in printed.err and "r,p,q,predicted y" in printed.out


@pytest.mark.parametrize("seed", range(3))
def test_90_percent_intervals_cover_87_to_93_percent_of_new_rows(seed):
    result, new = ann.with_intervals(ann.train("bp", parabola(1500, seed))), parabola(2000, 100 + seed)
    answers = result.model.predict(new)
    assert 0.87 <= np.mean((answers["y low"] <= new["y"]) & (new["y"] <= answers["y high"])) <= 0.93
    assert result.intervals.half_widths["y"] == pytest.approx(0.1645, rel=0.1)


def test_the_half_width_is_the_conformal_rank_of_leave_one_out_errors():
    x, y = np.random.default_rng(0).normal(size=(2, 10))
    errors = [abs(np.polyval(np.polyfit(np.delete(x, at), np.delete(y, at), 1), x[at]) - y[at]) for at in range(10)]
    result = ann.train("linear", {"x": x, "y": y})
    for level, rank in ((0.5, 6), (0.8, 9), (0.9, 10)):
        assert ann.with_intervals(result, level).intervals.half_widths["y"] == pytest.approx(sorted(errors)[rank - 1])
    with pytest.raises(ann.AnnError, match="at least 19 training rows"):
        ann.with_intervals(result, 0.95)


def test_test_rows_measure_the_intervals_but_never_shape_them():
    table, held = parabola(400, 0), np.arange(400) >= 300
    usual, shifted = (
        ann.with_intervals(ann.train("linear", table | {"y": table["y"] + shift * held}, test=held)) for shift in (0, 1)
    )
    assert usual.intervals.half_widths == shifted.intervals.half_widths
    answers = usual.model.predict(table)
    inside = (answers["y low"] <= table["y"]) & (table["y"] <= answers["y high"])
    assert usual.intervals.coverage["y"] == inside[held].mean()
    assert ["too narrow" in str(in_words(one.intervals, "y")[-1]) for one in (usual, shifted)] == [False, True]


def test_copies_and_groups_stay_in_one_fold():
    rng = np.random.default_rng(0)
    x, y = (np.repeat(values, 5) for values in rng.normal(size=(2, 60)))
    network, site = ann.network("grnn", spread=0.001), np.repeat([f"site {n}" for n in range(60)], 5)
    copies = ann.train(network, {"x": x, "y": y})
    groups = ann.train(network, {"site": site, "x": x + rng.normal(0, 1e-6, 300), "y": y}, split_by="site")
    assert all(ann.with_intervals(result).intervals.half_widths["y"] > 1 for result in (copies, groups))


def test_intervals_are_saved_and_only_numbers_get_them(tmp_path):
    table = as_table(parabola(100, 0) | {"sign": np.where(parabola(100, 0)["a"] > 0, "up", "down")})
    result = ann.with_intervals(ann.train("linear", table, targets=["sign", "y"]), 0.8)
    ann.save(result.model, tmp_path / "n.ann")
    run = ann.Entry(1, result.requested, table, result=result)
    ann.save_project(ann.Project(table, result.requested, runs=[run]), tmp_path / "p.annproj")
    for model in (ann.load(tmp_path / "n.ann"), ann.load_project(tmp_path / "p.annproj").runs[0].model):
        assert model.intervals == result.intervals
        assert list(model.predict(table)) == ["sign", "y", "warning", "y low", "y high"]
    ann.save(replace(result.model, intervals=replace(result.intervals, half_widths={"y": -1})), tmp_path / "bad.ann")
    with pytest.raises(ann.AnnError, match="damaged"):
        ann.load(tmp_path / "bad.ann")


@pytest.mark.parametrize("work", [ann.importance, ann.best_inputs, ann.with_intervals])
def test_long_work_can_be_cancelled(work):
    def cancel(doing, done):
        if done:
            raise Cancelled

    result = ann.train("linear", parabola(100, 0))
    with pytest.raises(Cancelled), watched_by(cancel):
        work(result)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("key", ann.kinds())
def test_every_kind_is_explained_or_says_why_not(key):
    kind, table = ann.kinds()[key], parabola(60, 0)
    if key == "art1" or kind.task is Task.MEMORY:
        table = {name: (values[:6] > 0) * 1.0 for name, values in table.items()}
    elif kind.task is Task.CLASSIFY:
        table["y"] = np.where(table["y"] > 0, "up", "down")
    elif kind.task is Task.SOLVE:
        table = {name: table[name][:6] for name in "ab"}
    network = ann.network(key, **(QUICK if "epochs" in kind().as_text() else {}))
    result = ann.train(network, table, inputs=list("abc") if kind.task is Task.SERIES else None)
    goal = "up" if kind.task is Task.CLASSIFY else "max"
    questions = [
        ann.importance,
        lambda one: ann.response(one, "a"),
        lambda one: ann.best_inputs(one, goal),
        ann.with_intervals,
    ]
    answered = {Task.SUPERVISED: 4, Task.CLASSIFY: 3, Task.CLUSTER: 2, Task.SERIES: 1}.get(kind.task, 0)
    for question in questions[:answered]:
        found = question(result)
        assert found.rows if isinstance(found, ann.Table) else found.intervals.half_widths["y"] > 0
    for question in questions[answered:]:
        with pytest.raises(ann.AnnError, match=r"so |tab|Results|for numbers|own 90%"):
            question(result)
    pages = importance_pages(result.model, shuffled(result), {}) if answered else []
    pages += what_if_pages(result.model, result.dataset, {}) if answered > 1 else []
    drawn = [picture.draw() for page in pages for picture in page.pictures]
    assert any(isinstance(figure, Plot) for figure in drawn) == bool(answered)


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda farm: ann.response(farm, "rein"), "Did you mean “rain”"),
        (lambda farm: ann.response(farm, "rain", "Rain"), "two different"),
        (lambda farm: ann.response(farm, "rain", steps=1), "from 2 to"),
        (lambda farm: ann.response(farm, "rain", at={"soil": "peat"}), "not a category"),
        (lambda farm: ann.response(farm, "rain", at={"day": "soon"}), "needs a date"),
        (lambda farm: ann.best_inputs(farm, "most"), "max, min or a number"),
        (lambda farm: ann.best_inputs(farm, fixed={"rain": None}), "needs a number"),
        (lambda farm: ann.best_inputs(farm, fixed={"rain": 1, "soil": "clay", "day": "2026-02-01"}), "Every input"),
        (lambda farm: ann.importance(farm, target="crop"), "no target “crop”"),
        (lambda farm: ann.importance(farm.model), "Give it a table"),
        (lambda farm: ann.importance(farm.model, fields(1)), "at least two rows"),
        (lambda farm: ann.importance(fields()), "a result or a model"),
        (lambda farm: ann.importance(ann.train("narx", {"y": fields()["rain"]})), "nothing but its own past"),
        (lambda farm: ann.with_intervals(farm, 90), "0.9 for 90%"),
        (lambda farm: ann.with_intervals(farm.model), "training rows"),
    ],
)
def test_mistakes_are_named(farm, mistake, words):
    with pytest.raises(ann.AnnError, match=words):
        mistake(farm)


def test_the_command_line(tmp_path, capsys):
    data, net = str(tmp_path / "rows.csv"), str(tmp_path / "n.ann")
    ann.save_csv(as_table(parabola(300, 0)), data)

    def rows(*arguments):
        assert cli.run(arguments) == 0
        return list(csv.DictReader(io.StringIO(capsys.readouterr().out)))

    assert cli.run(["train", "bp", data, "--intervals", "0.8", "-o", net]) == 0
    assert "The 80% interval of y is the answer ± 0.1" in capsys.readouterr().out
    first = rows("predict", net, data)[0]
    assert float(first["y low"]) < float(first["predicted y"]) < float(first["y high"])
    assert [row["input"] for row in rows("explain", net, data)] == ["a", "b", "c"]
    curve = rows("explain", net, "--vary", "a", "--steps", "3", "--hold", "b=0")
    np.testing.assert_allclose([float(row["y"]) for row in curve], [-3, 0, 3], atol=0.15)
    [best] = rows("explain", net, "--best", "-1.5", "--hold", "b=0")
    assert float(best["a"]) == pytest.approx(-0.5, abs=0.05)
    assert cli.run(["explain", net, "--hold", "b=0"]) == 2
