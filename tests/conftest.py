import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def reference():
    """The folder of reference material, with `data/` and `metrics/` in it."""
    folder = os.environ.get("MAIANET_REFERENCE")
    if not folder:
        pytest.skip("set MAIANET_REFERENCE to the folder that holds data/ and metrics/")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def data(reference):
    return reference / "data"
