"""The trainers. Each lowers an Objective by changing a flat weight vector in place, and knows nothing of networks."""

from annstudio.numerics.trainers.base import GAUGES, Trainer
from annstudio.numerics.trainers.conjugate import Scg
from annstudio.numerics.trainers.descent import Gd, Gda, Gdm, Gdx, Rprop
from annstudio.numerics.trainers.marquardt import Br, Lm
from annstudio.numerics.trainers.minibatch import Adagrad, Adam, Local, Rmsprop, Sgd
from annstudio.numerics.trainers.quasi_newton import Bfgs, Lbfgs

AnyTrainer = Lm | Br | Scg | Bfgs | Lbfgs | Rprop | Gd | Gdm | Gda | Gdx | Sgd | Adagrad | Rmsprop | Adam

__all__ = [
    "GAUGES", "Adagrad", "Adam", "AnyTrainer", "Bfgs", "Br", "Gd", "Gda", "Gdm", "Gdx", "Lbfgs", "Lm", "Local",
    "Rmsprop", "Rprop", "Scg", "Sgd", "Trainer",
]  # fmt: skip
