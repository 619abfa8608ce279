"""Charts and HTML, rebuilt from the warehouse's tables."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fraudml.home import Home
    from fraudml.settings import Settings
    from fraudml.warehouse.database import Database


def write_report(db: "Database", home: "Home", settings: "Settings") -> Path:
    """Write the analyst's report on the current watchlists, as one file that opens offline."""
    from fraudml.report.analyst import render

    page = render(db, settings.report.language)
    home.reports.mkdir(parents=True, exist_ok=True)
    pending = home.reports / "report.html.tmp"
    pending.write_text(page, encoding="utf-8")
    return pending.replace(home.reports / "report.html")
