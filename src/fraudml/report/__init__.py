"""Charts and HTML, rebuilt from the warehouse's tables."""

from pathlib import Path
from typing import TYPE_CHECKING

from fraudml.atomic import replacing

if TYPE_CHECKING:
    from fraudml.home import Home
    from fraudml.settings import Settings
    from fraudml.warehouse.database import Database


def write_report(db: "Database", home: "Home", settings: "Settings") -> Path:
    """Write the analyst's report on the current watchlists, as one file that opens offline."""
    from fraudml.report.analyst import render

    page = render(db, settings.report.language)
    path = home.reports / "report.html"
    with replacing(path) as pending:
        pending.write_text(page, encoding="utf-8")
    return path
