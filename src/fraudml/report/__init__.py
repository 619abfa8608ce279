"""Charts and HTML, rebuilt from the warehouse's tables."""

from pathlib import Path
from typing import TYPE_CHECKING

from fraudml.errors import FraudmlError

if TYPE_CHECKING:
    from fraudml.report.wording import Language
    from fraudml.warehouse.database import Database


def write_report(db: "Database", path: Path, language: "Language") -> Path:
    """Write the current watchlists as one page that opens offline, or as a workbook."""
    from fraudml.exports import write_text, write_workbook
    from fraudml.report.chapter import load_chapters
    from fraudml.report.wording import Words
    from fraudml.report.workbook import sheets

    suffix, words = path.suffix.lower(), Words(language)
    if suffix == ".xlsx":
        write_workbook(sheets(load_chapters(db, words), words), path)
    elif suffix in (".html", ".htm"):
        from fraudml.report.analyst import render  # its charts take seconds to import

        write_text(render(load_chapters(db, words), words), path)
    else:
        raise FraudmlError(f"Cannot write {path}: end its name in .html or .xlsx.")
    return path
