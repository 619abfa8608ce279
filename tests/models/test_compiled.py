import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fraudml.models.compiled import spans

PROGRAM = """
from fraudml.models.compiled import kernel

@kernel()
def double(x):
    return 2 * x

print(double(21), sum(double.stats.cache_hits.values()))
"""


def run_installed(folder, cache):
    (folder / "program.py").write_text(PROGRAM)
    environment = {**os.environ, "XDG_CACHE_HOME": str(cache), "NUMBA_CACHE_DIR": ""}
    command = [sys.executable, "-B", folder / "program.py"]
    output = subprocess.check_output(command, env=environment, text=True)
    assert [path.name for path in folder.iterdir()] == ["program.py"]
    return output.split()


@pytest.mark.skipif(sys.platform != "linux", reason="moves the user's cache as Linux does")
def test_kernels_are_cached_outside_the_installation_or_not_at_all(tmp_path):
    installation, cache = tmp_path / "installation", tmp_path / "cache"
    installation.mkdir()
    assert run_installed(installation, cache) == ["42", "0"]
    assert run_installed(installation, cache) == ["42", "1"]
    (tmp_path / "a file").touch()
    assert run_installed(installation, tmp_path / "a file") == ["42", "0"]


@given(st.integers(0, 300), st.integers(0, 40), st.integers(1, 9))
def test_spans_cover_the_range_once(total, longest, workers):
    pieces = [range(total)[span] for span in spans(total, longest, workers)]
    assert [i for piece in pieces for i in piece] == list(range(total))
    assert all(1 <= len(piece) <= max(longest, 1) for piece in pieces)
