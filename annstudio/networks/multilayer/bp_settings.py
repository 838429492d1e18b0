"""The settings of a BP network."""

from dataclasses import dataclass
from typing import Any

from annstudio.core.settings import Option, Settings, setting
from annstudio.core.text import Message, msg
from annstudio.networks.base import epochs_setting, goal_setting
from annstudio.networks.multilayer.bp_reduce import AllInputs, Factors, Pca
from annstudio.networks.multilayer.bp_resize import FixedSize, Growing, Pruning
from annstudio.numerics.trainers import AnyTrainer, Local
from annstudio.numerics.transfer import TRAINABLE


def keep_setting() -> Any:
    return setting(
        None,
        msg("Starts kept"),
        msg("Their average is one wider network, and usually more accurate. Automatic: the best, if you set the size."),
        choices={"best": msg("the best"), "average": msg("the average")},
        advanced=True,
    )


@dataclass(frozen=True, kw_only=True)
class Auto(Option):
    key = "auto"
    title = msg("automatic")
    summary = msg("Picks the trainer from the table's size and kind, and says which.")


def restarts_setting(help: Message) -> Any:
    return setting(None, msg("Starts"), help, low=1, high=1000, advanced=True, telling=True)


def decay_setting(telling: bool) -> Any:
    return setting(
        None,
        msg("Weight decay"),
        msg("Adds this times the squared weights to the error, for a smoother fit. Automatic: 0 with a named trainer."),
        low=0,
        matlab="regularization",
        advanced=True,
        telling=telling,
    )


@dataclass(frozen=True, kw_only=True)
class BpSettings(Settings):
    hidden: tuple[int, ...] | None = setting(
        None,
        msg("Hidden units"),
        msg("Units in each hidden layer: 10 is one layer, and 64,32 is two. Automatic: tried on the training rows."),
        low=1,
        high=100_000,
        matlab="hiddenSizes",
    )
    transfer: str = setting(
        "tansig", msg("Transfer function"), msg("What the hidden units apply."), choices=TRAINABLE, matlab="transferFcn"
    )
    trainer: Auto | AnyTrainer | Local = setting(
        Auto(), msg("Trainer"), msg("The rule that changes the weights."), matlab="trainFcn"
    )
    epochs: int | None = epochs_setting(None)
    goal: float = goal_setting()
    restarts: int | None = restarts_setting(
        msg("How many times to train from new random weights. Automatic: once with a named trainer, else a few times.")
    )
    keep: str | None = keep_setting()
    output: str | None = setting(
        None,
        msg("Output function"),
        msg("Automatic: linear for numbers, logsig for two classes and softmax for more."),
        choices=TRAINABLE,
        advanced=True,
    )
    loss: str | None = setting(
        None,
        msg("Error measure"),
        msg("Automatic: cross-entropy for classes where the trainer allows it, and otherwise squared error."),
        choices={"squared": msg("squared error"), "absolute": msg("absolute error")},
        matlab="performFcn",
        advanced=True,
    )
    decay: float | None = decay_setting(telling=True)
    initialise: str | None = setting(
        None,
        msg("Starting weights"),
        msg("Automatic: Nguyen-Widrow, or Glorot for unbounded functions, for local BP, and where auto prefers it."),
        choices={
            "nguyen-widrow": msg("Nguyen-Widrow"),
            "uniform": msg("uniform ±1"),
            "small": msg("uniform ±2.4/inputs"),
            "glorot": msg("Glorot"),
            "varied": msg("Nguyen-Widrow or Glorot, by chance"),
            "ga": msg("genetic algorithm (GA-BP)"),
            "pso": msg("particle swarm (PSO-BP)"),
        },
        matlab="initFcn",
        advanced=True,
    )
    population: int = setting(
        30,
        msg("GA or PSO population"),
        msg("With genetic or particle-swarm starting weights: how many sets of weights compete."),
        low=2,
        high=10_000,
        matlab="PopulationSize",
        advanced=True,
    )
    generations: int = setting(
        50,
        msg("GA or PSO generations"),
        msg("With genetic or particle-swarm starting weights: how many rounds they compete before training begins."),
        low=0,
        high=10**6,
        matlab="MaxGenerations",
        advanced=True,
    )
    resize: FixedSize | Growing | Pruning = setting(
        FixedSize(),
        msg("Grow or prune"),
        msg("Changes the number of hidden units while training, from Hidden units, and keeps the best size."),
        advanced=True,
    )
    reduce: AllInputs | Pca | Factors = setting(
        AllInputs(),
        msg("Reduce the inputs"),
        msg("Trains on a few combinations of the inputs. The finished network still takes the inputs themselves."),
        advanced=True,
    )
    balance: bool | None = setting(
        None,
        msg("Balance the inputs"),
        msg("Train as if all inputs had mean 0 and equal spread, which helps with outliers. Automatic: with auto."),
        advanced=True,
    )
    patience: int | None = setting(
        None,
        msg("Validation patience"),
        msg("Stop after this many epochs with no new best validation error; 0 never does. Automatic: the trainer's."),
        low=0,
        matlab="max_fail",
        advanced=True,
    )
    tolerance: float | None = setting(
        None,
        msg("Least progress"),
        msg("Stop when twenty epochs change the error by less than this share. Automatic: 0 with a named trainer."),
        low=0,
        high=1,
        advanced=True,
    )
    seconds: float | None = setting(
        None,
        msg("Time limit (s)"),
        msg("Stop each start after this many seconds. Automatic: no limit."),
        low=0,
        matlab="time",
        advanced=True,
    )
