"""Writes reports for the tests."""

from fraudml.report import write_report

HOSTILE = "</script><script>alert(1)</script>{year}"


def written(db, folder, language="en"):
    return write_report(db, folder / "report.html", language)
