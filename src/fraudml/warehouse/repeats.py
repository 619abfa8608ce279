"""Whether a retrain would only repeat the last one."""

from fraudml.home import Home
from fraudml.warehouse.database import Database
from fraudml.warehouse.runs import Run


def repeated_run(db: Database, home: Home, run: Run) -> str | None:
    """The id of the last retrain, if nothing that `run` depends on has changed since."""
    last = db.rows(
        """
        select run_id, started_at, as_of from results.runs
        where kind = 'retrain' order by started_at desc limit 1
        """
    )
    if not last:
        return None
    ((run_id, started_at, as_of),) = last
    has_changed = db.value(
        """
        with dates as (
            select known_on as day from marts.firm_years
            union select revealed_on from marts.violations
            union select revealed_on from marts.labels
            union select make_date(year, 4, 30) from range(year($2), year($3) + 1) as years (year)
        )
        select
            exists (from dates where day > $2 and day <= $3)
            or exists (
                from results.runs where kind != 'study' and started_at >= $1 and fingerprint != $4
            )
            or exists (
                from results.promotions where decided_at > $1 and decision in ('pinned', 'released')
            )
        """,
        [started_at, as_of, run.as_of, run.fingerprint],
    )
    files = db.rows("select file from results.models where is_champion and file is not null")
    is_whole = all((home.models / file).exists() for (file,) in files)
    return run_id if run.as_of >= as_of and is_whole and not has_changed else None
