"""The `fraudml` command."""

import io
import sys

from fraudml.errors import FraudmlError


def main() -> None:
    from fraudml.cli.commands import app
    from fraudml.progress import printable

    for stream in (sys.stdout, sys.stderr):
        # A console or pipe in a Western code page has no Chinese.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        app(prog_name="fraudml")
    except (FraudmlError, OSError) as error:
        sys.exit(f"Error: {printable(error)}")
