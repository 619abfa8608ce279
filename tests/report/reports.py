"""Writes reports for the tests."""

from fraudml.home import Home
from fraudml.report import write_report
from fraudml.settings import Settings

HOSTILE = "</script><script>alert(1)</script>{year}"


def written(db, folder, language="en"):
    return write_report(db, Home(folder), Settings(report={"language": language}))
