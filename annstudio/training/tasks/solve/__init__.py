"""Finding a short round trip through the rows of a table. The run itself is the answer."""

from annstudio.core.errors import DataError
from annstudio.core.figures import Page, Picture
from annstudio.core.table import Table, blanks, is_number, is_text
from annstudio.core.text import msg
from annstudio.data.coding import Coding, NumberCode
from annstudio.data.dataset import Dataset
from annstudio.data.partition import open_rows
from annstudio.data.plan import Plan
from annstudio.data.roles import CONSTANT, Roles, named, uselessness
from annstudio.data.setup import Setup
from annstudio.networks.base import Network, Scene, Task, Trained
from annstudio.training.assessment import Assessment
from annstudio.training.tasks.solve import pictures
from annstudio.training.tasks.solve.journey import Journey
from annstudio.training.tasks.whole_table import WholeTable

_MOST_AXES = 3


class Solving(WholeTable):
    task = Task.SOLVE
    predicts = False
    target_role = msg("Name")

    def roles(self, network: Network, table: Table, setup: Setup) -> Roles:
        rows, chosen = open_rows(table, Setup()), named(table, setup.targets or ())[:1]
        notes = []
        if setup.inputs is not None:
            inputs = list(named(table, setup.inputs))
        else:
            inputs = [name for name in table if is_number(table[name]) and name not in chosen]
            for name in inputs.copy():
                if len(inputs) > 2 and (reason := uselessness(table, name, rows)) not in (None, CONSTANT):
                    inputs.remove(name)
                    notes.append(msg("“{name}” is not a coordinate: {reason}.", name=name, reason=reason))
        label = next(iter([*chosen, *(name for name in table if is_text(table[name]))]), None)
        # A city without a name must still be visited, and a row with a blank target would be left out.
        targets = (label,) if label and not blanks(table[label]).any() else ()
        return Roles(tuple(inputs), targets, label, tuple(notes))

    def plan(self, network: Network, table: Table, setup: Setup, roles: Roles) -> Plan:
        if len(roles.inputs) < 2 or (len(roles.inputs) > _MOST_AXES and setup.inputs is None):
            raise DataError(
                msg(
                    "A tour needs a row for each city, with two or three columns of coordinates. Choose them as inputs."
                )
            )
        for name in roles.inputs:
            if not is_number(table[name]):
                raise DataError(msg("“{name}” does not hold numbers, so it cannot be a coordinate.", name=name))
            if setup.fill != "drop" and (empty := blanks(table[name])).any():
                raise DataError(
                    msg(
                        "Row {row} is blank in “{name}”, so that city has no place. Fill it in, or leave the row out.",
                        row=int(empty.argmax()) + 1,
                        name=name,
                    )
                )
        codes = tuple(NumberCode.fit(name, table[name], "none", "median", (-1, 1)) for name in roles.inputs)
        return Plan(codings=(Coding(codes), Coding(())))

    def assess(self, trained: Trained, dataset: Dataset) -> Assessment:
        return Journey(dataset, trained.weights["V"]).assessment()

    def live_pictures(self, scene: Scene, portrait: Picture | None) -> list[Picture]:
        journey = Journey(scene.dataset, scene.weights["V"])
        return [pictures.neurons_picture(journey), portrait or pictures.tour_picture(journey)]

    def result_pages(self, scene: Scene, assessment: Assessment) -> list[Page]:
        return pictures.result_pages(Journey(scene.dataset, scene.weights["V"]))
