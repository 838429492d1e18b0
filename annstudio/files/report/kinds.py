"""What each kind of network is and how it learns, in the words of a thesis."""

from collections.abc import Iterator
from typing import Any

from annstudio.core.settings import Option, Setting, spelled
from annstudio.core.text import Message, Text, counted, msg
from annstudio.networks.base import Trained
from annstudio.networks.multilayer.committee import Committee
from annstudio.networks.pictures.structure import diagram

_SENTENCES = {
    "perceptron": msg(
        "The model is Rosenblatt's perceptron: a single layer of threshold units, whose weights are corrected "
        "after each misclassified row."
    ),
    "linear": msg(
        "The model is a linear network (Adaline): each output is a weighted sum of the inputs plus a bias, "
        "fitted to lower the squared error. Training method: {trainer}."
    ),
    "madaline": msg(
        "The model is a Madaline: a layer of threshold units (Adalines) whose outputs are combined by a fixed vote. "
        "It was trained by the {rule} rule, which corrects a misclassified row with the least change to the weights."
    ),
    "bp": msg(
        "The model is a back-propagation (BP) network, or multilayer perceptron, with {layers} units from input to "
        "output and the {transfer} function in its hidden units. Training algorithm: {trainer}."
    ),
    "gmdh": msg(
        "The model is a GMDH polynomial network (group method of data handling). Each unit is a quadratic in two "
        "inputs, fitted on a part of the training rows; the units that do best on the remaining training rows feed "
        "the next layer."
    ),
    "committee": msg(
        "The model is a committee: its members were trained separately on the same rows, and its answer is the "
        "weighted average of theirs."
    ),
    "rbf": msg(
        "The model is a radial basis function (RBF) network with {layers} units from input to output: a layer of "
        "Gaussian units, added up by a linear output layer. Design method: {design}."
    ),
    "grnn": msg(
        "The model is a general regression neural network (GRNN). It answers with a mean of the stored training "
        "targets, weighted by a Gaussian function of the distance to each stored row."
    ),
    "pnn": msg(
        "The model is a probabilistic neural network (PNN). It estimates each class's probability by summing "
        "Gaussian functions centred on the stored training rows, and answers with the likeliest class."
    ),
    "competitive": msg(
        "The model is a competitive layer of {units} units. The unit nearest to a row wins it and moves towards it, "
        "so that each unit becomes the prototype of a cluster."
    ),
    "som": msg(
        "The model is a self-organising map (SOM) of {rows} × {columns} cells on a {topology} grid, with {mode} "
        "learning. Each row draws its nearest cell and that cell's neighbours towards it. The cells were then "
        "grouped into clusters."
    ),
    "lvq": msg(
        "The model is a learning vector quantisation (LVQ) network, which gives a row the class of the nearest "
        "prototype. In training, a row attracts a prototype of its own class and repels one of another. "
        "Learning rule: {rule}."
    ),
    "art1": msg(
        "The model is an adaptive resonance network for binary rows (ART1), with a vigilance of {vigilance}. A row "
        "joins the first cluster whose template matches it that well, and otherwise opens a new cluster."
    ),
    "counterprop": msg(
        "The model is a forward-only counter-propagation network of {units} units. A competitive layer finds the "
        "prototype nearest to a row, and an outstar layer gives the answer learnt for that prototype."
    ),
    "narx": msg(
        "The model is an autoregressive network (NARX), which predicts each step from earlier steps of the series "
        "and from any outside inputs, and forecasts further ahead by feeding its own answers back. "
        "Core network: {core}."
    ),
    "elman": msg(
        "The model is an Elman recurrent network, whose hidden layer also receives its own state from the step "
        "before, through context units. Training algorithm: {trainer}."
    ),
    "filter": msg(
        "The model is an adaptive linear filter: its output is a weighted sum of the values in a tapped delay line. "
        "Training method: {trainer}."
    ),
    "identifier": msg(
        "The model is an RBF identifier of {hidden} Gaussian units. It learns the plant's output step by step from "
        "the input and the previous output, and estimates the sensitivity of the output to the input."
    ),
    "hopfield": msg(
        "The model is a Hopfield network: fully connected neurons whose weights are set so that the patterns "
        "become stable states, towards which a damaged pattern settles. Storage rule: {rule}."
    ),
    "bam": msg(
        "The model is a bidirectional associative memory (BAM). Its weights are the sum of the outer products of "
        "the pattern pairs, and recall passes to and fro between its two layers until they no longer change."
    ),
    "bsb": msg(
        "The model is a brain-state-in-a-box (BSB) network, in which feedback drives the state into a corner of the "
        "box from −1 to 1. Learning rule: {rule}."
    ),
    "associator": msg(
        "The model is a single-layer associator, which answers a cue with a pattern in one step. Learning rule: {rule}."
    ),
    "boltzmann": msg(
        "The model is a Boltzmann machine with {hidden} hidden units. Its units switch on by chance; it learns from "
        "the difference between their correlations with and without the patterns held, and recalls by annealing."
    ),
    "tsp": msg(
        "The tour was sought with a Hopfield-Tank network, which has a neuron for each city at each stop. It settles "
        "towards a minimum of an energy that penalises invalid tours and adds the tour's length."
    ),
}


def kind_sentences(trained: Trained) -> Iterator[Text]:
    network = trained.network
    values = {name: value_in_words(about, value) for name, about, value in network.walk() if "." not in name}
    if trained.stages and network.key in _SENTENCES and "{layers}" in _SENTENCES[network.key].id:
        values["layers"] = "-".join(str(units.count) for units in diagram(trained).columns)
    if sentence := _SENTENCES.get(network.key):
        yield Message(sentence.id, values)
    else:
        yield msg("The model is of the kind “{title}”. {summary}", title=network.title, summary=network.summary)
    if network.key == "bp":
        yield from _bp_sentences(network)
    if network.key == "narx":
        yield from _narx_sentences(network)
    if outcome := network.outcome_in_words(trained.weights):
        yield outcome
    if isinstance(network, Committee):
        yield counted(len(network.seats), "It has {n} member.", "It has {n} members.")


def starting_sentences(network: Any) -> Iterator[Message]:
    """Of a run that made its own first weights."""
    if network.key == "bp" and network.initialise == "ga":
        yield msg("A genetic algorithm chose the starting weights (GA-BP).")
    elif network.key == "bp" and network.initialise == "pso":
        yield msg("Particle swarm optimisation chose the starting weights (PSO-BP).")


def averages_starts(network: Any) -> bool:
    return bool(network.core == "bp" if network.key == "narx" else getattr(network, "keep", None) == "average")


def value_in_words(about: Setting, value: Any) -> Text:
    if isinstance(value, Option):
        return value.title
    if value is None:
        return msg("automatic")
    return f"{value:.6g}" if isinstance(value, float) else about.in_brief(value)


def _narx_sentences(network: Any) -> Iterator[Message]:
    if network.delays:
        yield msg("Delays of the series: {delays}.", delays=spelled(network.delays))
    if network.trend == "differences":
        yield msg("It learns from the differences between steps.")
    if network.logarithms:
        yield msg("It works on the logarithms of the series.")


def _bp_sentences(network: Any) -> Iterator[Message]:
    if network.reduce.key != "no":
        yield msg("The inputs were first reduced by {method}.", method=network.reduce.title)
    if network.resize.key == "grow":
        yield msg("Hidden units were added while the validation error fell.")
    elif network.resize.key == "prune":
        yield msg("Hidden units were pruned while the validation error allowed it.")
    if network.keep == "average" and network.hidden:
        yield msg("Each start had {units} hidden units.", units="-".join(map(str, network.hidden)))
    if network.decay:
        yield msg("A weight decay of {decay} was added to the error.", decay=network.decay)
