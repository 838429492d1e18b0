"""The workloads of peers.py. Each side gets the rows in its own form, and all errors are measured by the same code.

Columns already span −1 to 1, so our scaling changes nothing, though its time counts and the peers have none.
"""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import torch
import torch_levenberg_marquardt as tlm
from minisom import MiniSom
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import OrthogonalMatchingPursuit, SGDRegressor
from sklearn.metrics import log_loss, pairwise_distances_argmin_min
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neural_network import MLPClassifier, MLPRegressor

import annstudio as ann

warnings.simplefilter("ignore", ConvergenceWarning)

EPOCHS = 20
ELMAN_EPOCHS = 100
"""Its epoch is a single step of Adam, and twenty would teach it next to nothing."""
ADAM_RATE = 0.001


@dataclass(frozen=True)
class Side:
    name: str
    run: Callable[[], Any]
    error: Callable[[Any], float]
    warm_up: Callable[[], Any] | None = None
    """A shorter run, where a whole one takes seconds."""
    threaded: bool = True


@dataclass(frozen=True)
class Work:
    title: str
    measure: str
    ours: Side
    peers: list[Side]
    products: Side | None = None


def by_epochs(name, fit, epochs, error, threaded=True):
    return Side(name, partial(fit, epochs), error, partial(fit, 1), threaded)


def spanning(values):
    return 2 * (values - values.min(axis=0)) / np.ptp(values, axis=0) - 1


def numbers(rows, inputs):
    """A smooth relation of all inputs, with a little noise."""
    rng = np.random.default_rng(0)
    x = spanning(rng.random((rows, inputs)))
    y = np.sin(2 * x @ rng.normal(size=(inputs, 4)) / math.sqrt(inputs)).sum(axis=1) + x[:, 0] * x[:, 1]
    return x, spanning(y + 0.1 * rng.normal(size=rows))


def classes(rows, inputs):
    """Ten classes with bent borders, and a tenth of the rows labelled at random."""
    rng = np.random.default_rng(0)
    x = spanning(rng.random((rows, inputs)))
    y = (np.tanh(3 * x @ rng.normal(size=(inputs, 20)) / math.sqrt(inputs)) @ rng.normal(size=(20, 10))).argmax(axis=1)
    return x, np.where(rng.random(rows) < 0.1, rng.integers(10, size=rows), y)


def table_of(x, y=None):
    columns = {f"x{at}": column.copy() for at, column in enumerate(x.T)}
    return ann.Table(columns if y is None else {**columns, "y": y.astype(float)})


def trained(key, table, settings, epochs=None, **choices):
    network = ann.network(key, **settings, **({} if epochs is None else {"epochs": epochs}))
    # A new Table over the same columns, so that no run finds its rows prepared by the one before.
    result = ann.train(network, ann.Table(table), test=0, validation=0, **choices)
    assert epochs in (None, result.epochs), result.ending
    return result


def our_side(key, table, settings, epochs, error, **choices):
    return by_epochs("ANN Studio", partial(trained, key, table, settings, **choices), epochs, error)


def rmse(answers, y):
    return math.sqrt(np.mean(np.square(np.ravel(answers) - y)))


def our_rmse(table):
    return lambda result: rmse(result.model.predict(table)["y"], table["y"])


def tensor(values):
    return torch.tensor(values, dtype=torch.float32)


def torch_layers(sizes, transfer):
    torch.manual_seed(0)
    layers = [part for shape in pairwise(sizes) for part in (torch.nn.Linear(*shape), transfer())]
    return torch.nn.Sequential(*layers[:-1])


def lm(rows, inputs, hidden):
    x, y = numbers(rows, inputs)
    table, p, t = table_of(x, y), tensor(x), tensor(y[:, None])

    def fit(solver, epochs):
        model = torch_layers((inputs, hidden, 1), torch.nn.Tanh)
        module = tlm.training.LevenbergMarquardtModule(model, tlm.loss.MSELoss(), solve_method=solver)
        for _ in range(epochs):
            module.training_step(p, t)
        return model

    def error(model):
        return rmse(model(p).detach().numpy(), y)

    # Where LM starts decides its error, and how many steps it must try again, so both start from the peer's weights.
    first = [part.detach().numpy() for part in torch_layers((inputs, hidden, 1), torch.nn.Tanh).parameters()]
    start, settings = dict(zip(("W1", "b1", "W2", "b2"), first, strict=True)), {"hidden": hidden, "trainer": "lm"}
    return Work(
        f"lm, {inputs}-{hidden}-1, {rows:,} rows, {EPOCHS} epochs",
        "RMSE",
        our_side("bp", table, settings, EPOCHS, our_rmse(table), start=start),
        [
            by_epochs(f"torch-levenberg-marquardt, float32, {solver}", partial(fit, solver), EPOCHS, error)
            for solver in ("qr", "solve")
        ],
    )


def adam_settings(hidden, batch):
    return {
        "hidden": hidden,
        "transfer": "poslin",
        "trainer": "adam",
        "trainer.rate": ADAM_RATE,
        "trainer.batch": batch,
    }


def sklearn_mlp(kind, x, y, hidden, batch, epochs):
    settings = {"batch_size": batch, "learning_rate_init": ADAM_RATE, "max_iter": epochs, "n_iter_no_change": epochs}
    return kind(hidden_layer_sizes=hidden, alpha=0, random_state=0, **settings).fit(x, y)


def adam_small():
    x, y = numbers(20_000, 8)
    table, single = table_of(x, y), x.astype(np.float32)
    fit = partial(sklearn_mlp, MLPRegressor, single, y.astype(np.float32), (32,), 32)
    return Work(
        f"adam, 8-32-1 ReLU, batch 32, 20,000 rows, {EPOCHS} epochs",
        "RMSE",
        our_side("bp", table, adam_settings(32, 32), EPOCHS, our_rmse(table)),
        [by_epochs("scikit-learn MLP, float32", fit, EPOCHS, lambda model: rmse(model.predict(single), y))],
    )


def adam_large(rows, inputs, *hidden):
    x, y = classes(rows, inputs)
    table, single, sizes, batch = table_of(x, y), x.astype(np.float32), (inputs, *hidden, 10), 200
    p, t = tensor(x), torch.tensor(y)

    def torch_fit(epochs):
        model = torch_layers(sizes, torch.nn.ReLU)
        for layer in model[::2]:
            # As the other two start.
            torch.nn.init.xavier_uniform_(layer.weight)
        optimiser = torch.optim.Adam(model.parameters(), ADAM_RATE, fused=True)
        for _ in range(epochs):
            for own in torch.randperm(rows).split(batch):
                optimiser.zero_grad()
                torch.nn.functional.cross_entropy(model(p[own]), t[own]).backward()
                optimiser.step()
        return model

    def our_loss(result):
        answers = result.model.predict(table)
        return log_loss(y, np.column_stack([answers[f"P(y={level})"] for level in range(10)]))

    def products(epochs):
        weights = [np.ones((after, before), np.float32) for before, after in pairwise(sizes)]
        signals = [np.ones((size, batch), np.float32) for size in sizes]
        slopes, results = [w.copy() for w in weights], [signal.copy() for signal in signals]
        for _ in range(epochs * rows // batch):
            for layer, w in enumerate(weights):
                np.matmul(w, signals[layer], out=results[layer + 1])
                np.matmul(signals[layer + 1], signals[layer].T, out=slopes[layer])
                if layer:
                    np.matmul(w.T, signals[layer + 1], out=results[layer])

    fit = partial(sklearn_mlp, MLPClassifier, single, y, hidden, batch)
    return Work(
        f"adam, {'-'.join(map(str, sizes))} ReLU, batch {batch}, {rows:,} rows, {EPOCHS} epochs",
        "cross-entropy",
        our_side("bp", table, adam_settings(hidden, batch), EPOCHS, our_loss, task="classify"),
        [
            by_epochs("scikit-learn MLP, float32", fit, EPOCHS, lambda model: log_loss(y, model.predict_proba(single))),
            by_epochs(
                "PyTorch, fused Adam",
                torch_fit,
                EPOCHS,
                lambda model: torch.nn.functional.cross_entropy(model(p), t).item(),
            ),
        ],
        by_epochs("the matrix products alone", products, EPOCHS, lambda _: math.nan),
    )


def lms():
    x, y = numbers(100_000, 20)
    table, rate = table_of(x, y), 1e-4

    def peer(precision):
        p, t = x.astype(precision), y.astype(precision)

        def fit(epochs):
            settings = {"learning_rate": "constant", "eta0": rate, "max_iter": epochs, "tol": None}
            return SGDRegressor(penalty=None, random_state=0, **settings).fit(p, t)

        return by_epochs(f"SGDRegressor, {precision}", fit, EPOCHS, lambda model: rmse(model.predict(p), y))

    return Work(
        f"linear by lms, 100,000 x 20, shuffled, {EPOCHS} epochs",
        "RMSE",
        our_side("linear", table, {"trainer": "lms", "trainer.rate": rate}, EPOCHS, our_rmse(table)),
        [peer("float64"), peer("float32")],
    )


def som():
    rng = np.random.default_rng(0)
    x = spanning(2 * rng.normal(size=(12, 16))[rng.integers(12, size=10_000)] + rng.normal(size=(10_000, 16)))

    def fit(online, epochs):
        grid = MiniSom(20, 20, 16, random_seed=0)
        grid.pca_weights_init(x)
        if online:
            grid.train(x, epochs, random_order=True, use_epochs=True)
        else:
            grid.train_batch_offline(x, epochs)
        return grid.get_weights().reshape(-1, 16)

    def error(cells):
        return float(pairwise_distances_argmin_min(x, cells)[1].mean())

    settings = {"rows": 20, "columns": 20, "topology": "square", "restarts": 1}
    return Work(
        f"som, 20 x 20, 10,000 x 16, {EPOCHS} epochs",
        "quantisation error",
        our_side("som", table_of(x), settings, EPOCHS, lambda result: error(result.model.weights["W"])),
        # MiniSom goes row by row in Python, where a second thread has nothing to do.
        [
            by_epochs(f"MiniSom, {mode}", partial(fit, mode == "online"), EPOCHS, error, threaded=False)
            for mode in ("online", "batch")
        ],
    )


def gamma_of(spread):
    return math.log(2) / spread**2


def grnn():
    x, y = numbers(20_000, 8)
    (stored, asked), (known, wanted), spread = np.split(x, 2), np.split(y, 2), 0.4
    model, queries = trained("grnn", table_of(stored, known), {"spread": spread}, scaling="none").model, table_of(asked)

    def peer(precision):
        p, centres, t = (values.astype(precision) for values in (asked, stored, known))

        def answers():
            kernel = rbf_kernel(p, centres, gamma_of(spread))
            return kernel @ t / kernel.sum(axis=1)

        return Side(f"rbf_kernel, {precision}", answers, partial(rmse, y=wanted))

    return Work(
        "grnn, 10,000 x 8 stored, 10,000 queries",
        "RMSE",
        Side("ANN Studio", lambda: model.predict(queries)["y"], partial(rmse, y=wanted)),
        [peer("float64"), peer("float32")],
    )


def rbf():
    x, y = numbers(2000, 8)
    table, spread, units = table_of(x, y), 1.5, 150

    def peer(precision):
        p, t = x.astype(precision), y.astype(precision)

        def fit():
            kernel = rbf_kernel(p, gamma=gamma_of(spread))
            return OrthogonalMatchingPursuit(n_nonzero_coefs=units).fit(kernel, t), kernel

        return Side(f"rbf_kernel and OMP, {precision}", fit, lambda found: rmse(found[0].predict(found[1]), y))

    settings = {"design": "grow", "design.units": units, "spread": spread}
    return Work(
        f"rbf grown to {units} units on 2,000 x 8",
        "RMSE",
        Side("ANN Studio", partial(trained, "rbf", table, settings), our_rmse(table)),
        [peer("float64"), peer("float32")],
    )


def elman():
    u, y = spanning(np.random.default_rng(0).random((1000, 1))), np.zeros(1000)
    for step in range(1, len(y)):
        y[step] = 0.6 * y[step - 1] + np.sin(2 * u[step, 0]) + 0.5 * u[step, 0] * u[step - 1, 0]
    y, rate = spanning(y), 0.01
    table, p, t = table_of(u, y), tensor(u), tensor(y[:, None])

    def fit(epochs):
        torch.manual_seed(0)
        layer, output = torch.nn.RNN(1, 20), torch.nn.Linear(20, 1)
        optimiser = torch.optim.Adam([*layer.parameters(), *output.parameters()], rate, fused=True)
        for _ in range(epochs):
            optimiser.zero_grad()
            torch.nn.functional.mse_loss(output(layer(p)[0]), t).backward()
            optimiser.step()
        return layer, output

    return Work(
        f"elman by adam, 1-20-1, 1,000 steps, {ELMAN_EPOCHS} epochs",
        "RMSE",
        our_side(
            "elman", table, {"hidden": 20, "trainer": "adam", "trainer.rate": rate}, ELMAN_EPOCHS, our_rmse(table)
        ),
        [by_epochs("PyTorch RNN", fit, ELMAN_EPOCHS, lambda model: rmse(model[1](model[0](p)[0]).detach().numpy(), y))],
    )


WORKLOADS = {
    "lm-small": (8, partial(lm, 1900, 2, 5)),
    "lm-large": (3, partial(lm, 10_000, 8, 20)),
    "adam-small": (8, adam_small),
    "adam-deep": (2, partial(adam_large, 50_000, 64, 128, 64)),
    "adam-wide": (2, partial(adam_large, 20_000, 784, 256)),
    "lms": (2, lms),
    "som": (100, som),
    "grnn": (4, grnn),
    "rbf": (2, rbf),
    "elman": (30, elman),
}
"""Each one's goal, and how to make it."""
