"""Kills retrains at random moments, and checks the warehouse after each.

Half of the kills hit the main process alone, and half its process group. Each retrain starts on
what the last one left. Moments are uniform over a whole run's length, a little beyond its end.
Most runs find the marts current, which is quicker and puts more kills near the publish; every
`--rebuild-every`th finds a changed file.
"""

import argparse
import os
import random
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

from benchmarks.processes import FRAUDML
from benchmarks.timing import print_table, timed
from fraudml.flows.session import prefect_session
from fraudml.home import Home
from fraudml.warehouse.reading import published
from tests.flows.panels import FIRMS, QUICK_SETTINGS, YEARS, write_years

# Each run has its metrics, its model and a full watchlist, which is of the marts' newest year.
IS_WHOLE = f"""
select
    (select list(run_id order by run_id) from results.runs)
        = (select list(distinct run_id order by run_id) from results.metrics)
    and (select count(*) from results.watchlist_history)
        = {FIRMS} * (select count(*) from results.runs)
    and (select count(file) from results.fits) = (select count(*) from results.runs)
    and (select max(feature_year) from results.watchlist)
        = (select max(fiscal_year) from marts.firm_years)
"""


def start(home: Home) -> subprocess.Popen[bytes]:
    command = [*FRAUDML, "run", "--force", "--warehouse", str(home.folder)]
    silent = subprocess.DEVNULL
    return subprocess.Popen(command, stdout=silent, stderr=silent, start_new_session=True)


def finish(home: Home) -> None:
    if start(home).wait():
        sys.exit("A run that nobody killed failed.")


def count_runs(home: Home) -> int:
    """Exits unless the warehouse is whole."""
    with published(home) as db:
        files = [home.models / file for (file,) in db.rows("select file from results.fits") if file]
        if not db.value(IS_WHOLE) or not all(file.exists() for file in files):
            sys.exit("The warehouse is not whole.")
        return db.value("select count(*) from results.runs")


def kill_one(home: Home, after: float, whole_group: bool) -> str | None:
    """What became of a run, or None if it ended before the kill."""
    before, runs = home.database.read_bytes(), count_runs(home)
    process = start(home)
    with suppress(subprocess.TimeoutExpired):
        process.wait(after)
    if process.returncode is None:
        (os.killpg if whole_group else os.kill)(process.pid, signal.SIGKILL)
    if process.wait() not in (0, -signal.SIGKILL):
        sys.exit("A run failed after an earlier kill.")
    was_published = count_runs(home) == runs + 1
    if not was_published and home.database.read_bytes() != before:
        sys.exit("The file changed, though no run was published.")
    if process.returncode == 0:
        return None
    return "new run published whole" if was_published else "old file unchanged"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--rebuild-every", type=int, default=4)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng, outcomes = random.Random(options.seed), Counter()
    with tempfile.TemporaryDirectory() as scratch, prefect_session(Home(Path(scratch))) as session:
        os.environ["PREFECT_API_URL"] = session.connect()
        home = Home(Path(scratch, "warehouse"))
        write_years(home.extracts() / "panel.csv", YEARS)
        home.settings_file.write_text(QUICK_SETTINGS)
        lengths = {rebuilds: timed(lambda: finish(home)).wall for rebuilds in (True, False)}
        extra = home.extracts() / "extra.csv"
        while outcomes.total() < options.kills:
            rebuilds = outcomes.total() % options.rebuild_every == 0
            with published(home) as db:
                has_extra = db.value("select max(fiscal_year) from marts.firm_years") > YEARS[-1]
            extra.unlink(missing_ok=True)
            if has_extra != rebuilds:
                write_years(extra, [YEARS[-1] + 1])
            moment = rng.uniform(0, 1.05 * lengths[rebuilds])
            if outcome := kill_one(home, moment, whole_group=rng.random() < 0.5):
                outcomes["with a rebuild" if rebuilds else "marts current", outcome] += 1
        finish(home)
        count_runs(home)
    rows = [(*key, count) for key, count in sorted(outcomes.items())]
    print_table(f"{options.kills} kills", ["run", "afterwards", "kills"], rows)
    print("The warehouse was whole after every kill, and the last run finished.")


if __name__ == "__main__":
    main()
