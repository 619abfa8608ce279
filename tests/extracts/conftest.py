from functools import partial

import pytest

from tests.extracts import support


@pytest.fixture
def read(tmp_path):
    """Write files into a fresh folder and return its raw tables."""
    return partial(support.read, tmp_path)
