"""Runs the examples of the docs on the demo, from a wheel installed outside the checkout."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from fraudml import api
from fraudml.flows.session import prefect_session
from fraudml.home import Home
from fraudml.models.registry import check_spec
from fraudml.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("README*.md")), *sorted(ROOT.glob("docs/**/*.md"))]
SOURCES = ["src", "flows", "seeds", "dbt_project"]
UV = Path(sys.executable).with_name("uv")


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def listing(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


class Newcomer:
    """Someone who has installed the wheel and works in an empty folder."""

    def __init__(self, folder):
        self.site, self.desk, self.done = folder / "site", folder / "desk", set()
        self.warehouse = self.desk / "warehouse"
        source = folder / "source"
        for name in SOURCES:
            shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("*.egg-info"))
        for name in ("pyproject.toml", "README.md", "LICENSE"):
            shutil.copy(ROOT / name, source)
        common = ["--quiet", "--offline", "--python", sys.executable]
        subprocess.run(
            [UV, "build", "--wheel", "--no-build-isolation", *common, source], check=True
        )
        [wheel] = source.glob("dist/*.whl")
        install = [UV, "pip", "install", "--no-deps", "--compile-bytecode", "--target", self.site]
        subprocess.run([*install, *common, wheel], check=True)
        self.installed = listing(self.site)
        self.desk.mkdir()

    def python(self, *arguments, **variables):
        variables |= {"PYTHONPATH": str(self.site), "FRAUDML_WAREHOUSE": str(self.warehouse)}
        done = subprocess.run(
            [sys.executable, *arguments],
            cwd=self.desk,
            env=os.environ | variables | {"PYTHONDONTWRITEBYTECODE": "1"},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, f"{arguments}\n{done.stderr}"
        assert "Traceback" not in done.stderr and "Warning:" not in done.stderr, done.stderr
        return done.stdout

    def type(self, line):
        """Run a command, unless another page has run it already."""
        words = tuple(shlex.split(line, comments=True))
        if words not in self.done:
            self.done.add(words)
            # Each worker imports the libraries again, so only the hardest study is given two.
            cores = "2" if "cnn-svm" in words else "1"
            self.python("-m", *words, LOKY_MAX_CPU_COUNT=cores)


@pytest.fixture(scope="module")
def newcomer(tmp_path_factory):
    person = Newcomer(tmp_path_factory.mktemp("manual"))
    with (
        prefect_session(Home(person.desk / "server")) as session,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("PREFECT_API_URL", session.connect())
        person.type("fraudml demo --firms 160 --years 12")
        (person.desk / "downloads").symlink_to(person.warehouse / "extracts")
        yield person


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_of_a_page_run(page, newcomer):
    for language, text in blocks(page):
        if language == "bash":
            for line in re.findall(r"^fraudml .*", text, re.M):
                newcomer.type(line)
        elif language == "python":
            newcomer.python("-c", text)
        elif language == "sql":
            assert api.sql(text, warehouse=newcomer.warehouse).width
        elif language == "toml":
            check_spec(Settings.model_validate(tomllib.loads(text)).model)
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_every_table_and_column_has_a_comment(newcomer):
    bare = api.sql(
        """
        select schema_name, table_name, column_name from duckdb_columns() where not internal
            and coalesce(comment, '') = ''
        union all
        select schema_name, table_name, null from duckdb_tables() where coalesce(comment, '') = ''
        union all
        select schema_name, view_name, null from duckdb_views() where not internal
            and coalesce(comment, '') = ''
        """,
        warehouse=newcomer.warehouse,
    )
    assert bare.rows() == []


def test_the_wheel_was_used_and_never_written_to(newcomer):
    found = newcomer.python("-c", "import fraudml.flows; print(fraudml.flows.__file__)")
    assert Path(found.strip()).is_relative_to(newcomer.site)
    assert listing(newcomer.site) == newcomer.installed
