"""The folder, its fingerprint and the cache."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from fraudml.errors import FraudmlError
from fraudml.extracts import files, folder
from fraudml.extracts.fingerprint import fingerprint
from fraudml.extracts.store import prepare
from fraudml.home import Home
from tests.extracts.support import BALANCE, PANEL, quick, read_folder, write, zipped


@pytest.fixture
def parsed(monkeypatch):
    """The names of the files that get parsed."""
    names, read_file = [], files.read_file

    def spy(where, name, settings):
        names.append(name)
        return read_file(where, name, settings)

    monkeypatch.setattr(files, "read_file", spy)
    return names


@pytest.fixture
def home(tmp_path):
    write(tmp_path / "extracts", {"p.csv": PANEL, "b.zip": zipped({"b.csv": BALANCE})})
    return Home(tmp_path)


def test_an_empty_or_absent_folder_is_named(read, tmp_path):
    with pytest.raises(FraudmlError, match="is empty"):
        read({".DS_Store": "x", "~$open.xlsx": "x"})
    with pytest.raises(FraudmlError, match="nowhere does not exist"):
        fingerprint(tmp_path / "nowhere", quick())


def test_an_unrecognised_file_is_listed_and_alone_is_refused(read):
    with pytest.raises(FraudmlError, match=r"odd\.csv: unrecognised.*'colour', 'shape'"):
        read({"odd.csv": "colour,shape\nred,round\n"})
    listed = read({"p.csv": PANEL, "paper.pdf": "x", "more.zip.crdownload": "x"})["files"]
    assert dict(listed["file", "taken_for"].rows()) == {
        "more.zip.crdownload": "unfinished download",
        "odd.csv": "unrecognised",
        "p.csv": "panel",
        "paper.pdf": "not a table",
    }


def test_invented_data_is_marked_and_never_mixes(read):
    assert read({"demo/INVENTED.txt": "x", "demo/p.csv": PANEL})["settings"]["is_invented"].item()
    with pytest.raises(FraudmlError, match=r"invented data, which must not mix with b\.csv"):
        read({"b.csv": BALANCE})


@pytest.mark.parametrize("where", ["warehouse", "."])
def test_a_warehouse_in_the_folder_is_not_input(tmp_path, where):
    write(tmp_path, {"p.csv": PANEL, f"{where}/fraudml.toml": "seed = 1"})
    home = Home(tmp_path / where)
    assert prepare(home, tmp_path, quick()) == prepare(home, tmp_path, quick())


def copying(monkeypatch, path, n_rows):
    """Make each wait for the folder coincide with one more row being written."""
    firms = count(3)

    def append(_):
        if (firm := next(firms)) < 3 + n_rows:
            with path.open("a") as file:
                file.write(f"{firm},2020,0,1\n")

    monkeypatch.setattr(folder.time, "sleep", append)


def test_a_copy_in_progress_is_waited_for(read, tmp_path, monkeypatch):
    copying(monkeypatch, tmp_path / "p.csv", 3)
    assert read({"p.csv": PANEL}, extracts={"settle_seconds": 60})["panel"].height == 5


def test_a_copy_that_goes_on_is_refused(read, tmp_path, monkeypatch):
    copying(monkeypatch, tmp_path / "p.csv", 1000)
    monkeypatch.setattr(folder, "_PATIENCE_SECONDS", -1)
    with pytest.raises(FraudmlError, match=r"p\.csv .* still being written"):
        read({"p.csv": PANEL}, extracts={"settle_seconds": 60})


def test_a_file_that_changes_while_it_is_read_is_refused_and_not_kept(home, monkeypatch):
    def late_write(where, name, settings, read_file=files.read_file):
        if name == "p.csv":
            write(where, {name: PANEL + "003,2020,0,1\n"})
        return read_file(where, name, settings)

    with monkeypatch.context() as patch:
        patch.setattr(files, "read_file", late_write)
        with pytest.raises(FraudmlError, match="still being written"):
            prepare(home, home.extracts(), quick())
    write(home.extracts(), {"p.csv": PANEL})
    assert pl.read_parquet(prepare(home, home.extracts(), quick()) / "panel.parquet").height == 2


def test_the_fingerprint_follows_contents_and_mart_settings(home):
    def digest(**sections):
        return fingerprint(home.extracts(), quick(**sections)).digest

    before = digest()
    (home.extracts() / "p.csv").touch()
    assert digest(seed=5) == before
    assert digest(panel={"lag": 2}) != before
    write(home.extracts(), {"p.csv": PANEL.replace("1.5", "1.6")})
    assert digest() != before


def test_an_unchanged_folder_needs_no_polars():
    code = "import sys, fraudml.extracts.store; sys.exit('polars' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_only_changed_files_are_parsed_again(home, parsed):
    first = prepare(home, home.extracts(), quick())
    parsed.clear()
    write(home.extracts(), {"p.csv": PANEL + "003,2020,0,x\n"})
    settings = quick(panel={"lag": 1})
    tables = prepare(home, home.extracts(), settings)
    assert parsed == ["p.csv"]
    assert not first.exists()
    for name, rows in read_folder(home.extracts(), settings).items():
        assert_frame_equal(pl.read_parquet(tables / f"{name}.parquet"), rows)


def test_callers_at_the_same_moment_share_one_reading(home, parsed):
    with ThreadPoolExecutor(3) as pool:
        found = set(pool.map(lambda _: prepare(home, home.extracts(), quick()), range(3)))
    assert len(found) == 1
    assert sorted(parsed) == ["b.zip", "p.csv"]


def test_what_a_killed_run_left_is_not_taken_as_whole(home):
    tables = prepare(home, home.extracts(), quick())
    (tables / "panel.parquet").unlink()
    tables.rename(tables.with_suffix(".pending"))
    assert (prepare(home, home.extracts(), quick()) / "panel.parquet").exists()
