"""Extracts to marts, through dbt."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import IO, cast

from fraudml.errors import FraudmlError
from fraudml.extracts.fingerprint import fingerprint
from fraudml.home import Home
from fraudml.settings import Settings
from fraudml.warehouse.database import Database, connect, quoted
from fraudml.warehouse.project import PROJECT, project_digest

# The events of dbt that say why it stopped.
_CAUSES = {"MainEncounteredError", "RunResultError"}
# What is left of the tables and views that the last build made.
_BUILT = """
    select table_schema, table_name, table_type from information_schema.tables, audit.build
    where table_catalog = current_database() and table_schema || '.' || table_name in relations
"""


def marts_are_current(db: Database, home: Home, folder: Path, settings: Settings) -> bool:
    """Whether a build would leave the marts as they are."""
    if not db.has_table("audit.build"):
        return False
    recorded = db.rows(
        f"""
        select extracts_digest, project_digest from audit.build
        where len(relations) = (select count(*) from ({_BUILT}))
        """
    )
    return recorded == [(fingerprint(folder, settings).digest, project_digest(home))]


def build_marts(home: Home, database: Path, folder: Path, settings: Settings) -> None:
    """Build the marts into a file that no process has open."""
    _free_space(database)
    work = _work_folder(home)
    with _start_dbt(home, database, folder, settings, work) as dbt:
        try:
            # dbt takes seconds to start, so the files are read meanwhile, into the plugin's cache.
            from fraudml.extracts.store import prepare

            prepare(home, folder, settings)
            output = cast(IO[str], dbt.stdout).read()
            dbt.wait()
        finally:
            dbt.kill()
    if dbt.returncode != 0:
        raise FraudmlError(_explain(output))


def _work_folder(home: Home) -> Path:
    """dbt's parse cache. A changed project gets a new one, since dbt overlooks new macros."""
    work = home.cache / "dbt" / project_digest(home)[:16]
    if not work.exists():
        shutil.rmtree(work.parent, ignore_errors=True)
        work.mkdir(parents=True, exist_ok=True)
    return work


def _free_space(database: Path) -> None:
    """Drop the old marts, so that the new ones reuse their blocks instead of doubling the file."""
    with connect(database, read_only=False) as db:
        if db.has_table("audit.build"):
            for schema, name, kind in db.rows(_BUILT):
                if schema in ("intermediate", "marts", "audit") and kind == "BASE TABLE":
                    db.rows(f"drop table {schema}.{quoted(name)}")


def _start_dbt(
    home: Home, database: Path, folder: Path, settings: Settings, work: Path
) -> subprocess.Popen[str]:
    # A process of its own, because dbt keeps the file locked after it returns.
    command = [sys.executable, "-P", "-m", "fraudml.warehouse.dbt_process", "build"]
    command += ["--exclude-resource-type", "unit_test", "--fail-fast", "--no-write-json"]
    command += ["--quiet", "--no-use-colors", "--log-format", "json", "--log-level-file", "none"]
    # The user's DBT_ variables are meant for other projects.
    environment = {name: text for name, text in os.environ.items() if not name.startswith("DBT_")}
    environment |= {
        "DBT_PROJECT_DIR": str(PROJECT),
        "DBT_PROFILES_DIR": str(PROJECT),
        "DBT_TARGET_PATH": str(work),
        "DBT_LOG_PATH": str(work),
        "FRAUDML_WAREHOUSE": str(home.folder),
        "FRAUDML_DATABASE": str(database.resolve()),
        "FRAUDML_EXTRACTS": str(folder.resolve()),
        "FRAUDML_SETTINGS": settings.model_dump_json(),
        "PYTHONUTF8": "1",
    }
    return subprocess.Popen(
        command,
        cwd=work,
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )


def _explain(output: str) -> str:
    """The first error in dbt's output, which has one JSON event a line."""
    events = [json.loads(line) for line in output.splitlines() if line.startswith('{"')]
    errors = [event for event in events if event["info"]["level"] == "error"]
    for event in errors:
        name, facts = event["info"]["name"], event["data"]
        if name == "LogTestResult" and facts["status"] == "fail":
            return f"The build stopped: {facts['num_failures']:,} row(s) fail {facts['name']}."
        if name in _CAUSES:
            cause = event["info"]["msg"].strip()
            refusal = re.search("<refusal>(.*?)</refusal>", cause, re.DOTALL)
            return refusal[1] if refusal else f"The build stopped. {cause}"
    last_lines = output.strip().splitlines()[-1:]
    return f"The build stopped: {''.join(last_lines) or 'dbt was killed, perhaps for memory.'}"
