"""A finished run: the model, how training went, and how good it is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from annstudio.core.figures import Options, Page
from annstudio.core.settings import AUTO
from annstudio.core.table import Table
from annstudio.core.text import Message, counted, msg
from annstudio.data.dataset import Dataset
from annstudio.networks.base import Network, Scene, Trained
from annstudio.training.assessment import Assessment, Scores, Verdict
from annstudio.training.intervals import Intervals
from annstudio.training.lineage import FRESH, Lesson, Lineage
from annstudio.training.model import Model
from annstudio.training.run import DIVERGED, Outcome
from annstudio.training.tasks import handler_of


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    requested: Network
    """As the user set it. `model.network` has the automatic settings settled."""
    dataset: Dataset
    outcome: Outcome
    cautions: Sequence[Message]
    split: Mapping[str, str]
    delivered: Trained | None = None
    """What the user was handed, for a result that comes from a file. Otherwise its task works that out."""
    intervals: Intervals | None = None
    before: Lineage = FRESH
    """Where the weights that this run began with came from."""
    source: Table = field(kw_only=True)
    """The table as it was given. A series is trained on a copy in even steps."""

    @property
    def continued(self) -> bool:
        """Whether it went on from earlier training. Weights given by hand are in `before.start`."""
        return bool(self.before.lessons) or not self.before.known

    @cached_property
    def scored(self) -> Trained:
        """The network as training left it. A forecaster's `model` is this one refitted on all rows."""
        return Trained(self.outcome.network, self.outcome.weights, self.dataset.inputs, self.dataset.targets)

    @cached_property
    def model(self) -> Model:
        handler = handler_of(self.requested)
        own = self.delivered or handler.deliver(self.scored, self.dataset, self.outcome, lambda: self.assessment)
        parts = (own.network, own.weights, own.inputs, own.targets)
        lineage = self.before.then(Lesson.of(self.outcome, self.dataset.problem))
        return Model(
            *parts, self.split, lambda: self.verdict, self.intervals, lineage, context=own.context, remarks=own.remarks
        )

    @cached_property
    def assessment(self) -> Assessment:
        return handler_of(self.requested).assess(self.scored, self.dataset)

    @property
    def epochs(self) -> int:
        return self.outcome.epochs

    @property
    def history(self) -> Table:
        """A row per epoch: start, epoch, train, validation, and the trainer's gauges. Epoch 0 is before any change."""
        return self.outcome.history

    @property
    def stop_reason(self) -> str:
        return self.outcome.stop.code

    @property
    def scores(self) -> Scores:
        return self.assessment.scores

    @property
    def beats_baseline(self) -> bool | None:
        return self.assessment.beats_baseline

    @property
    def table(self) -> Table | None:
        """The answer of a kind that solves its table, such as the cities in tour order."""
        return self.assessment.table

    @cached_property
    def verdict(self) -> Verdict:
        judged = self.assessment.verdict
        if self.stop_reason == DIVERGED.code:
            advice = msg("Diverged: lower the rate. The weights from before it blew up were kept.")
            if not self.history.rows:
                advice = msg("The numbers are too large to train on as they are. Turn scaling on.")
            return Verdict("bad", (advice, *judged.sentences[:1]))
        remarks = self.scored.network.remarks(self.scored.weights, self.dataset.problem)
        return Verdict(judged.tone, (*judged.sentences, *remarks, *self.model.remarks, *self.cautions))

    @property
    def ending(self) -> Message:
        """Why it stopped, in a sentence."""
        outcome = self.outcome
        sentence = counted(
            outcome.epochs,
            "Stopped after {n} epoch: {reason}.",
            "Stopped after {n} epochs: {reason}.",
            reason=outcome.stop.reason,
        )
        if outcome.kept_epoch == outcome.epochs:
            return sentence
        return msg("{sentence} The best weights, from epoch {n}, were kept.", sentence=sentence, n=outcome.kept_epoch)

    @property
    def chosen(self) -> dict[str, str]:
        """The automatic settings that were settled from the data."""
        asked = self.requested.as_text()
        return {name: text for name, text in self.scored.network.as_text().items() if asked.get(name) == AUTO != text}

    @property
    def choice(self) -> Message | None:
        """What was picked automatically, in a sentence."""
        picks = [
            msg(
                "{setting} = {value}",
                setting=about.label,
                value=value if isinstance(value, float) else about.in_brief(value),
            )
            for name, about, value in self.scored.network.walk()
            if name in self.chosen and (about.telling or not about.advanced) and name != "epochs"
        ]
        picked = msg("Picked automatically: {picks}.", picks=picks) if picks else None
        outcome = self.scored.network.outcome_in_words(self.scored.weights)
        return msg("{first} {second}", first=picked, second=outcome) if picked and outcome else picked or outcome

    @property
    def notes(self) -> list[str]:
        """What was left out, filled in or noticed when the table was prepared, and what the scores leave out."""
        return [str(note) for note in (*self.dataset.notes, *self.score_notes)]

    @property
    def score_notes(self) -> list[Message]:
        parts = self.dataset.parts.values()
        return [
            counted(
                zeros,
                "MAPE leaves out {n} row where “{name}” is 0.",
                "MAPE leaves out {n} rows where “{name}” is 0.",
                name=name,
            )
            for at, name in enumerate(self.dataset.targets.names)
            if "mape" in self.scores.get("train", {}).get(name, ())
            and (zeros := sum(int((part.actual[at] == 0).sum()) for part in parts))
        ]

    def scene(self, options: Options) -> Scene:
        model = self.scored
        return Scene(model.network, model.weights, model.inputs, model.targets, self.dataset, self.history, options)

    def pages(self, options: Options) -> list[Page]:
        scene = self.scene(options)
        return [*handler_of(scene.network).result_pages(scene, self.assessment), *scene.network.result_pages(scene)]

    def __repr__(self) -> str:
        return f"<Result of {self.requested.key}: {self.verdict}>"
