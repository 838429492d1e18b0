import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# English whatever the machine speaks, in the window and in the programs that tests start.
os.environ["ANNSTUDIO_LANGUAGE"] = "en"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _back_to_english():
    from annstudio.core.language import set_language

    yield
    set_language("en")


@pytest.fixture(scope="session")
def real_data():
    """The folder of other people's real files, which the project does not ship."""
    if not (folder := os.environ.get("ANNSTUDIO_DATA")):
        pytest.skip("ANNSTUDIO_DATA does not name the folder of real data files")
    return Path(folder)


@pytest.fixture
def user(qtbot, tmp_path, monkeypatch):
    """Someone at a fresh window, with preferences and a working folder of their own."""
    from tests.gui.user import User

    someone = User(qtbot, tmp_path, monkeypatch)
    yield someone
    someone.leave()
