"""Each trainer on functions with known minima, and its first steps against its published rule."""

from itertools import islice

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import multivariate_normal

from annstudio.numerics import trainers as t
from annstudio.numerics.objective import Objective


class Squares(Objective):
    """The mean square of some errors, given with their Jacobian."""

    def __init__(self, errors, jacobian, terms=2, decay=None):
        super().__init__(terms, decay)
        self.errors, self.jacobian = errors, jacobian

    def error(self, x):
        return float(np.mean(self.errors(x) ** 2))

    def error_gradient(self, x):
        return self.error(x), 2 * self.jacobian(x).T @ self.errors(x) / self.terms

    def normal_equations(self, x):
        return self.jacobian(x).T @ self.jacobian(x), self.jacobian(x).T @ self.errors(x)

    def batches(self, x, gradient, size, rng):
        error, gradient[:] = self.error_gradient(x)
        yield error


def linear(matrix, wanted, decay=None):
    return Squares(lambda x: matrix @ x - wanted, lambda x: matrix, len(matrix), decay)


PARABOLA = linear(np.diag([2**0.5, 50**0.5]), 0)  # x1² + 25 x2²
ROSENBROCK = Squares(
    lambda x: 2**0.5 * np.array([10 * (x[1] - x[0] ** 2), 1 - x[0]]),
    lambda x: 2**0.5 * np.array([[-20 * x[0], 10], [-1, 0]]),
)
START = np.array([0.5, 0.5])
MATRIX = np.random.default_rng(0).normal(size=(20, 3))
WANTED = MATRIX @ [1, -2, 0] + 0.3 * np.random.default_rng(1).normal(size=20)


def slope(x):
    return np.array([2, 50]) * x


def walk(trainer, epochs, objective=PARABOLA, start=START):
    """The point and the gauges at epochs 0, 1, ..."""
    x = np.array(start, float)
    steps = islice(trainer.minimise(x, objective, np.random.default_rng(0)), epochs + 1)
    points, gauges = zip(*((x.copy(), step.gauges) for step in steps), strict=True)
    return np.array(points), gauges


def key(value):
    return getattr(value, "key", None)


@pytest.mark.parametrize(
    "trainer",
    [
        *(kind() for kind in (t.Lm, t.Br, t.Scg, t.Bfgs, t.Lbfgs, t.Rprop, t.Gd, t.Gdm, t.Gda, t.Gdx)),
        *(t.Sgd(), t.Adagrad(), t.Rmsprop(fade=0.997), t.Adam()),
    ],
    ids=key,
)
def test_finds_the_bottom_of_a_parabola(trainer):
    assert_allclose(walk(trainer, 1000)[0][-1], 0, atol=1e-3)


@pytest.mark.parametrize(
    ("trainer", "epochs", "within"),
    [
        (t.Lm(), 50, 1e-6),
        (t.Scg(), 300, 1e-4),
        (t.Bfgs(), 100, 1e-4),
        (t.Lbfgs(), 100, 1e-4),
        (t.Rprop(), 5000, 0.05),
        (t.Gd(rate=0.0015), 10_000, 0.05),
        (t.Gdm(rate=0.0015), 10_000, 0.05),
        (t.Gda(), 10_000, 0.05),
        (t.Gdx(), 5000, 0.05),
        (t.Sgd(rate=0.0005), 3000, 0.05),
        (t.Adagrad(rate=1), 10_000, 0.05),
        (t.Rmsprop(), 5000, 0.05),
        (t.Adam(rate=0.05), 3000, 0.05),
    ],
    ids=key,
)
def test_follows_rosenbrocks_valley(trainer, epochs, within):
    assert_allclose(walk(trainer, epochs, ROSENBROCK, [-1.2, 1])[0][-1], 1, atol=within)


def test_gd_steps():
    assert_allclose(walk(t.Gd(), 2)[0][1:], [[0.49, 0.25], [0.4802, 0.125]])


def test_gdm_starts_with_plain_descent_and_weighs_the_gradient_by_one_minus_momentum():
    second = 0.9 * np.array([-0.01, -0.25]) - 0.1 * 0.01 * np.array([0.98, 12.5])
    assert_allclose(walk(t.Gdm(), 2)[0][1:], [[0.49, 0.25], np.add([0.49, 0.25], second)])


def test_gda_discards_a_jump_at_the_cost_of_an_epoch():
    points, gauges = walk(t.Gda(rate=0.05), 2)
    assert_allclose(points, [START, START, [0.465, -0.375]])
    assert_allclose([gauge["rate"] for gauge in gauges], [0.05, 0.035, 0.03675])


def test_gda_keeps_a_slight_rise_without_raising_the_rate():
    points, gauges = walk(t.Gda(rate=0.0402), 1)
    assert_allclose(points[1], [0.4598, -0.505])
    assert gauges[1]["rate"] == 0.0402


def test_gdx_on_hagans_variable_rate_problem():
    # The book's first step is (1 − 0.2) × 0.05 of the gradient, and ours is the whole rate: 0.04 gives the same trial.
    settings = {"momentum": 0.2, "increase": 1.5, "decrease": 0.5, "most_rise": 1.05}
    points, gauges = walk(t.Gdx(rate=0.04, **settings), 3)
    assert_allclose(points[1], [0.46, -0.5])
    assert PARABOLA.error(points[1]) == pytest.approx(6.4616)
    assert_allclose(points[2], points[1] + 0.2 * (points[1] - START) - 0.8 * 0.06 * slope(points[1]))
    # As in the book, a trial that jumps is discarded, the rate is halved, and the next has no momentum.
    assert_allclose(points[3], points[2])
    assert_allclose([gauge["rate"] for gauge in gauges[:4]], [0.04, 0.06, 0.09, 0.045])
    points, gauges = walk(t.Gdx(rate=0.075, **settings), 2, start=[0.46, -0.5])
    assert_allclose(points[1:], [[0.46, -0.5], [0.4255, 0.4375]])
    assert PARABOLA.error(points[2]) == pytest.approx(4.966, abs=5e-4)


def test_rprop_grows_halves_and_caps_its_steps():
    points, _ = walk(t.Rprop(), 2, start=[0.5, 0.05])
    assert_allclose(np.diff(points, axis=0), [[-0.084, -0.084], [-0.1008, 0.042]])
    assert_allclose(np.diff(walk(t.Rprop(), 60, start=[1e4, 1e4])[0], axis=0)[-1], -50)


def test_scg_steps_to_the_lowest_point_along_each_direction():
    points, _ = walk(t.Scg(), 3)
    gradient = slope(START)
    assert_allclose(points[1], START - gradient * (gradient @ gradient) / (gradient @ slope(gradient)), atol=1e-7)
    # Epoch 0 ends with a restart, so conjugacy finishes a parabola in two steps more.
    assert abs(points[2]).max() > 1e-3
    assert_allclose(points[3], 0, atol=1e-6)


def test_bfgs_follows_the_update_of_the_hessian():
    objective = linear(np.diag([0.6, 1.1]), 0)
    x, hessian = START, np.eye(2)
    for point in walk(t.Bfgs(), 3, objective)[0][1:]:
        gradient = objective.error_gradient(x)[1]
        step = -np.linalg.solve(hessian, gradient)
        x = x + step
        turn = objective.error_gradient(x)[1] - gradient
        hessian = hessian + np.outer(gradient, gradient) / (gradient @ step) + np.outer(turn, turn) / (turn @ step)
        assert_allclose(point, x)


def test_lm_retries_within_the_epoch_until_the_error_falls():
    x, mu, retries = np.array([-1.2, 1]), 0.001, 0
    points, gauges = walk(t.Lm(), 4, ROSENBROCK, x)
    for point, gauge in zip(points[1:], gauges[1:], strict=True):
        curvature, pull = ROSENBROCK.normal_equations(x)
        while ROSENBROCK.error(tried := x - np.linalg.inv(curvature + mu * np.eye(2)) @ pull) >= ROSENBROCK.error(x):
            mu, retries = mu * 10, retries + 1
        x, mu = tried, mu / 10
        assert_allclose(point, x)
        assert gauge["mu"] == pytest.approx(mu)
    assert retries


@pytest.mark.parametrize("trainer", [t.Lm(), t.Scg(), t.Lbfgs(), t.Sgd(), t.Adam(rate=0.05)], ids=key)
def test_decay_gives_ridge_regression(trainer):
    ridge = np.linalg.solve(MATRIX.T @ MATRIX + 20 * 0.3 * np.eye(3), MATRIX.T @ WANTED)
    points, _ = walk(trainer, 400, linear(MATRIX, WANTED, np.full(3, 0.3)), np.ones(3))
    assert_allclose(points[-1], ridge, atol=1e-4)


def test_br_re_estimates_alpha_and_beta():
    x, mu = np.ones(3), 0.005
    points, gauges = walk(t.Br(), 3, linear(MATRIX, WANTED), x)
    gamma = 3
    for point, gauge in zip(points[1:], gauges[1:], strict=True):
        miss = MATRIX @ x - WANTED
        alpha, beta = gamma / (2 * x @ x), (20 - gamma) / (2 * miss @ miss)
        curvature = beta * MATRIX.T @ MATRIX + alpha * np.eye(3)
        x = x - np.linalg.inv(curvature + mu * np.eye(3)) @ (beta * MATRIX.T @ miss + alpha * x)
        gamma, mu = 3 - alpha * np.trace(np.linalg.inv(curvature)), mu / 10
        assert_allclose(point, x)
        assert gauge["effective"] == pytest.approx(gamma)


def test_br_warms_up_with_a_light_decay():
    exact = np.linalg.lstsq(MATRIX, WANTED)[0]
    plain, warm = (walk(t.Br(warm_up=epochs), 1, linear(MATRIX, WANTED), np.full(3, 0.1))[0][1] for epochs in (0, 1))
    assert abs(plain - exact).max() > 1
    assert_allclose(warm, exact, atol=0.01)


def test_br_judges_by_the_evidence_which_is_exact_for_a_linear_model():
    x = np.ones(3)
    *_, step = islice(t.Br(by_evidence=True).minimise(x, linear(MATRIX, WANTED), None), 30)
    gamma, miss = step.gauges["effective"], MATRIX @ x - WANTED
    covariance = (miss @ miss) / (20 - gamma) * np.eye(20) + (x @ x) / gamma * MATRIX @ MATRIX.T
    evidence = multivariate_normal(cov=covariance).logpdf(WANTED)
    assert step.cost == pytest.approx(np.exp(-2 * evidence / 20 - 1) / (2 * np.pi))


def test_br_with_relevance_fades_a_useless_input():
    objective = linear(MATRIX, WANTED)
    objective.groups = lambda x: np.arange(3)
    plain, faded = (walk(t.Br(relevance=each), 30, objective, np.ones(3))[0][-1] for each in (False, True))
    assert abs(faded[2]) < abs(plain[2])
    assert_allclose(faded[:2], [1, -2], atol=0.2)


@pytest.mark.parametrize("trainer", [t.Sgd(), t.Adagrad(), t.Rmsprop(), t.Adam(), t.Adam(fade=0.5)], ids=key)
def test_mini_batch_rules(trainer):
    x = START
    velocity = total = running = mean = square = 0
    for number, point in enumerate(walk(trainer, 5)[0][1:], 1):
        g = slope(x)
        velocity, total, running = 0.9 * velocity + g, total + g**2, 0.9 * running + 0.1 * g**2
        mean, square = 0.9 * mean + 0.1 * g, 0.999 * square + 0.001 * g**2
        directions = {
            "sgd": velocity,
            "adagrad": g / (np.sqrt(total) + 1e-8),
            "rmsprop": g / (np.sqrt(running) + 1e-8),
            "adam": mean / (1 - 0.9**number) / (np.sqrt(square / (1 - 0.999**number)) + 1e-8),
        }
        x = x - trainer.rate * trainer.fade ** (number - 1) * directions[trainer.key]
        assert_allclose(point, x, atol=1e-6)
