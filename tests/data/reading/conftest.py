import math
from pathlib import Path

import numpy as np
import pytest

from annstudio.core.table import cell_text, is_date
from annstudio.data.reading import ReadOptions, read


@pytest.fixture(scope="session")
def samples():
    return Path(__file__).parent / "samples"


@pytest.fixture(scope="session")
def plain():
    """A table as lists that compare with ==: None for a blank number, and dates as text."""

    def column(values):
        if is_date(values):
            return [cell_text(value) for value in values]
        return [None if isinstance(x, float) and math.isnan(x) else x for x in np.asarray(values).tolist()]

    return lambda table: {name: column(values) for name, values in table.items()}


@pytest.fixture(scope="session")
def reading_of(tmp_path_factory):
    """Saves text or bytes as a file, and reads it."""
    path = tmp_path_factory.mktemp("reading") / "table.csv"

    def reading(content, preview=False, **overrides):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read(path, ReadOptions(**overrides), preview)

    return reading
