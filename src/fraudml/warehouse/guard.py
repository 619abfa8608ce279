"""Signs that the extracts were damaged since the last build, rather than added to."""

from fraudml.text import some
from fraudml.warehouse.database import Database

_LARGEST_ORDINARY_FALL = 0.1

_USED_FILES = "select distinct file, sha256 from audit.files where raw_table is not null"
_ROWS = "select dataset, count(*) from marts.firm_years group by dataset"
_LABELS = "select distinct dataset, firm_id, fiscal_year from marts.labels"


def losses(before: Database, after: Database) -> list[str]:
    """What `before` had and `after` lacks, in sentences."""
    if not all(map(before.has_table, ("audit.files", "marts.firm_years", "marts.labels"))):
        return []
    return _vanished_files(before, after) + _falls(before, after) + _lost_labels(before, after)


def _vanished_files(before: Database, after: Database) -> list[str]:
    # A file that was renamed keeps its hash, and one that was overwritten keeps its name.
    still_used = {part for file in after.rows(_USED_FILES) for part in file}
    gone = sorted({file[0] for file in before.rows(_USED_FILES) if still_used.isdisjoint(file)})
    return [f"Files read last time are gone or unreadable: {some(gone)}."] if gone else []


def _falls(before: Database, after: Database) -> list[str]:
    now = dict(after.rows(_ROWS))
    return [
        f"{dataset} fell from {count:,} firm-years to {now.get(dataset, 0):,}."
        for dataset, count in sorted(before.rows(_ROWS))
        if now.get(dataset, 0) < count * (1 - _LARGEST_ORDINARY_FALL)
    ]


def _lost_labels(before: Database, after: Database) -> list[str]:
    lost = sorted(set(before.rows(_LABELS)) - set(after.rows(_LABELS)))
    names = [f"{dataset} {firm_id} in {year}" for dataset, firm_id, year in lost]
    return [f"Frauds already announced are no longer labelled: {some(names)}."] if lost else []
