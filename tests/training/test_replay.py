import numpy as np

import annstudio as ann
from annstudio.data.convert import as_table
from annstudio.training.experiment import Experiment
from annstudio.training.live import replayed_pages
from annstudio.training.replay import Replay

POINTS = {"x": [1, 4, 8], "y": [5, 3, 0.1]}


def replayed(network, table, **setup):
    experiment = Experiment(network, as_table(table), ann.Setup(**setup))
    return experiment.result(experiment.run(replays=True).train())


def surface_of(result, **options):
    pages = replayed_pages(result.scene(options), result.outcome)
    return next(one for page in pages for one in page.pictures if str(one.title) == "Error surface").draw()


def test_a_long_run_keeps_its_first_epochs_and_an_even_share_of_the_rest():
    replay = Replay()
    for epoch in range(50_000):
        replay.offer(epoch, {"w": np.array([epoch])})
    epochs = list(replay.kept)
    assert 100 <= len(epochs) <= 200 and epochs[:21] == list(range(21)) and epochs[-1] > 49_000
    assert len(set(np.diff(epochs[21:]))) == 1
    assert all(weights["w"] == epoch for epoch, weights in replay.kept.items())


def test_large_weights_keep_within_the_memory_budget():
    replay, weights = Replay(), {"w": np.zeros(500_000)}
    for epoch in range(100):
        replay.offer(epoch, weights)
    assert 3 <= len(replay.kept) <= 8


def test_a_replayed_epoch_has_the_weights_of_a_run_that_ends_there():
    table = {"x": np.linspace(-1, 1, 20), "y": np.linspace(-1, 1, 20) ** 2}
    long, short = (ann.network("bp", hidden=3, trainer="lm", epochs=epochs, restarts=1) for epochs in (15, 4))
    kept = replayed(long, table).outcome.replay[4]
    for name, array in ann.train(short, table).model.weights.items():
        np.testing.assert_array_equal(kept[name], array)


def test_the_replay_is_of_the_best_start():
    table = {"x": np.linspace(-1, 1, 20), "y": np.sin(5 * np.linspace(-1, 1, 20))}
    outcome = replayed(ann.network("bp", hidden=3, trainer="lm", epochs=20, restarts=6), table).outcome
    np.testing.assert_array_equal(outcome.replay[outcome.kept_epoch]["W1"], outcome.weights["W1"])


def test_lms_walks_from_zero_to_the_bottom_of_the_error_surface():
    result = replayed(ann.network("linear", trainer="lms", epochs=1200), POINTS, scaling="none")
    image, path, *_ = surface_of(result).layers
    assert (path.x[0], path.y[0]) == (0, 0)
    np.testing.assert_allclose((path.x[-1], path.y[-1]), (-0.701351, 5.739189), atol=0.02)
    left, right, bottom, top = image.extent
    np.testing.assert_allclose(((left + right) / 2, (bottom + top) / 2), (-0.701351, 5.739189), atol=1e-6)
    assert image.values[30, 30] == 0 and image.values[-1, -1] > image.values[0, -1]
    assert len(surface_of(result, epoch=5).layers[1].x) == 6


def test_two_inputs_give_a_slice_over_their_weights():
    a, b = np.random.default_rng(0).normal(size=(2, 25))
    plot = surface_of(
        replayed(ann.network("linear", trainer="batch"), {"a": a, "b": b, "y": 2 * a - b}, scaling="none")
    )
    assert (str(plot.x.label), str(plot.y.label)) == ("Weight of a", "Weight of b")
    np.testing.assert_allclose((plot.layers[-1].x[0], plot.layers[-1].y[0]), (2, -1), atol=1e-4)
