"""The `fraudml` command."""

import gc
import io
import os
import sys
import warnings

from fraudml.errors import FraudmlError


def main() -> None:
    # Imports make many lasting objects, which the collector would scan again and again.
    gc.set_threshold(50_000)
    from fraudml.cli.commands import app
    from fraudml.progress import printable

    if not sys.warnoptions:
        # Libraries warn their programmers. What a user should know is in the notes of the run.
        warnings.simplefilter("ignore")
        os.environ["PYTHONWARNINGS"] = "ignore"
    for stream in (sys.stdout, sys.stderr):
        # A console or pipe in a Western code page has no Chinese.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        app(prog_name="fraudml")
    except (FraudmlError, OSError) as error:
        sys.exit(f"Error: {printable(error)}")
