"""The format of the `results` schema, and the steps from older formats to this one."""

import tomllib
from pathlib import Path

from fraudml.errors import FraudmlError
from fraudml.warehouse.database import Database, literal

_HERE = Path(__file__).parent

# Script n turns format n - 1 into format n. A released script never changes: add another.
SCRIPTS = [_HERE / "results.sql", _HERE / "results_2.sql"]


def format_of(db: Database, path: Path) -> int:
    """The file's format: 0 if only dbt has written to it. A newer one is refused."""
    if not db.has_table("results.format"):
        return 0
    version = db.value("select max(version) from results.format")
    if version > len(SCRIPTS):
        raise FraudmlError(
            f"{path} has format {version}, and this fraudml knows formats up to {len(SCRIPTS)}. "
            "Upgrade fraudml. The file was not changed."
        )
    return version


def is_up_to_date(db: Database, path: Path) -> bool:
    return format_of(db, path) == len(SCRIPTS)


def migrate(db: Database, path: Path) -> None:
    """Bring a working copy of the file at `path` to the current format."""
    pending = SCRIPTS[format_of(db, path) :]
    if not pending:
        return
    for script in pending:
        db.rows(script.read_text(encoding="utf-8"))
    db.rows(f"create or replace table results.format as select {len(SCRIPTS)} as version")
    _comment(db)


def documented() -> dict[str, dict[str, str]]:
    """The comments of fraudml's own result `tables`, and of their `columns`."""
    return tomllib.loads((_HERE / "results_comments.toml").read_text(encoding="utf-8"))


def _comment(db: Database) -> None:
    comments = documented()
    relations = db.rows(
        """
        select table_name, if(table_type = 'VIEW', 'view', 'table'), list(column_name)
        from information_schema.tables
        join information_schema.columns using (table_catalog, table_schema, table_name)
        where table_schema = 'results' and list_contains(?, table_name)
        group by all
        """,
        [list(comments["tables"])],
    )
    statements = []
    for name, kind, columns in relations:
        targets = {f'{kind} results."{name}"': comments["tables"][name]} | {
            f'column results."{name}"."{column}"': comments["columns"][column]
            for column in columns
            if column in comments["columns"]
        }
        statements += [f"comment on {what} is {literal(text)}" for what, text in targets.items()]
    db.rows(";".join(["begin", *statements, "commit"]))
