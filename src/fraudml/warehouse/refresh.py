"""Brings the marts of a working copy up to date with the extracts."""

from pathlib import Path

from fraudml import progress
from fraudml.extracts.fingerprint import mart_settings
from fraudml.home import Home
from fraudml.settings import Settings
from fraudml.warehouse.build import build_marts, marts_are_current
from fraudml.warehouse.database import Database
from fraudml.warehouse.invented import holds_invented_data, marts_are_invented, refuse_mixing
from fraudml.warehouse.migrations import is_up_to_date
from fraudml.warehouse.publishing import Draft
from fraudml.warehouse.reading import FileInUseError, published


def needs_build(home: Home, folder: Path, settings: Settings) -> bool:
    """Whether building would change the published file."""
    if not home.database.exists():
        return True
    try:
        with published(home) as db:
            current = marts_are_current(db, home, folder, settings)
            return not (current and is_up_to_date(db, home.database))
    except FileInUseError:
        # Taking the lock will wait for the other writer.
        return True


def stale_settings(db: Database, home: Home) -> str | None:
    """A sentence, if the marts were built under other settings than those in the file now."""
    if not db.has_table("intermediate.int_rules"):
        return None
    built_with = db.value("select to_json(r) ->> 'mart_settings' from intermediate.int_rules as r")
    if built_with in (None, mart_settings(home.settings())):
        return None
    return f"{home.settings_file} has changed since the marts were built. Run `fraudml build`."


def refresh_marts(work: Draft, folder: Path, settings: Settings) -> None:
    with work.open() as db:
        if marts_are_current(db, work.home, folder, settings):
            return
        was_invented = holds_invented_data(db)
    with progress.step("Building the marts"):
        build_marts(work.home, work.path, folder, settings)
    with work.open() as db:
        refuse_mixing(was_invented, marts_are_invented(db))
