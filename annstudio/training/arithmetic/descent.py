"""What the methods that step down a gradient share."""

from abc import abstractmethod
from collections.abc import Callable

from annstudio.core.arrays import Weights
from annstudio.core.settings import Option
from annstudio.core.text import Message, msg
from annstudio.numerics.trainers import Gd, Sgd
from annstudio.training.arithmetic.method import Method, N
from annstudio.training.arithmetic.steps import Quantity
from annstudio.training.arithmetic.writing import times

SIGN_NOTE = msg("δ is ∂E/∂n. Books that define it as −∂E/∂n drop the minus sign here and in the weight changes.")


def plain_descent(trainer: Option) -> Gd:
    """At the usual rate of an exercise, unless it is plain descent already."""
    return trainer if type(trainer) is Gd else Gd(rate=0.5)


class Descent(Method[N]):
    @property
    @abstractmethod
    def trainer(self) -> Option: ...

    @property
    @abstractmethod
    def factor(self) -> float:
        """E as it is written down, over the mean error that the engine lowers."""

    @property
    @abstractmethod
    def measured(self) -> tuple[float, Weights]:
        """The engine's error on this row, and its gradient by the names of the weights."""

    def own_rate(self) -> float | None:
        return self.trainer.rate / self.factor if isinstance(self.trainer, Gd | Sgd) else None

    @property
    def plain_trainer(self) -> Gd:
        return Gd(rate=self.rate * self.factor, min_gradient=0)

    def slope(self, key: str, numbers: Callable[..., str]) -> Quantity:
        return Quantity(f"gradient {key}", f"∂E/∂{self.symbol(key)}", self.factor * self.measured[1][key], numbers)

    def downhill(self, key: str) -> Quantity:
        gradient = self.measured[1][key]
        return self.change(key, lambda *at: "−" + times(self.rate, self.factor * gradient[at]))

    def trainer_remarks(self) -> list[Message]:
        trainer = self.trainer
        if not isinstance(trainer, Gd | Sgd):
            return [
                msg(
                    "This is plain descent on one row. The trainer {trainer} starts from the same slopes, but finds "
                    "its steps in another way.",
                    trainer=trainer.key,
                )
            ]
        remarks = [msg("This is plain descent on one row; {trainer} averages over its rows.", trainer=trainer.key)]
        if type(trainer) is not Gd:
            remarks.append(msg("Momentum and changes of the rate are left out."))
        if self.factor != 1:
            remarks.append(
                msg(
                    "It lowers a mean error in place of E, so its rate of {rate} is η = {eta} here.",
                    rate=trainer.rate,
                    eta=self.own_rate(),
                )
            )
        return remarks
