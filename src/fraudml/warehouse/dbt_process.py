"""dbt's command line, as `fraudml build` starts it."""

import gc
import os
import threading


def _end_with_parent() -> None:
    # The pipe closes when the parent dies. An orphan would write into the next run's working copy.
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    # On Windows a pending read of stdin stalls the loading of DLLs.
    if os.name == "posix":
        threading.Thread(target=_end_with_parent, daemon=True).start()
    # dbt makes millions of lasting objects, which the collector would scan again and again.
    gc.set_threshold(200_000)

    from dbt.cli.main import cli

    cli()
