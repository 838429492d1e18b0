import numpy as np
import pytest

import annstudio as ann
from annstudio.data.convert import as_table


def saved(columns, path):
    ann.save_csv(as_table(columns), path)
    return path


@pytest.fixture
def mixes(tmp_path):
    """A number to predict, in the last column."""
    cement, water, age = np.random.default_rng(1).uniform((100, 120, 1), (500, 240, 90), (200, 3)).round(1).T
    strength = (8 * cement / water * np.log(1 + age)).round(2)
    return saved({"cement": cement, "water": water, "age": age, "strength": strength}, tmp_path / "mixes.csv")


@pytest.fixture
def birds(tmp_path):
    """Classes in the first column, with a category, blanks and a useless last column among the inputs."""
    rng = np.random.default_rng(2)
    kind = rng.integers(3, size=180)
    bill, mass = (
        rng.normal(np.array(means)[kind], spread).round(1) for means, spread in (((38, 49, 47), 1.5), ((37, 37, 51), 2))
    )
    bill[::40] = np.nan
    columns = {"species": np.array(["auk", "tern", "skua"])[kind], "island": rng.choice(["north", "south"], 180)}
    return saved({**columns, "bill": bill, "mass": mass, "year": rng.integers(2007, 2010, 180)}, tmp_path / "birds.csv")


@pytest.fixture
def trained(user, mixes):
    """The user, with one linear run on `mixes`."""
    user.open(mixes)
    user.pick("linear")
    user.train()
    return user
