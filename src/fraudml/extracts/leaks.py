"""Finds a column that is all but the label itself, such as a fine or a second fraud flag."""

import polars as pl

from fraudml.errors import FraudmlError
from fraudml.extracts.merge import FIRST_ORIGIN, Merged

MIN_FRAUDS = 10
"""With fewer, an honest column could sort the rows perfectly by chance."""
_SAMPLE = 5_000
# Whole models reach an AUROC of about 0.75. A two-valued column loses more to each wrong row.
_LIMIT, _TWO_VALUED_LIMIT = 0.995, 0.95


def refuse_copies_of_label(merged: Merged) -> None:
    frauds, clean = (_sample(merged.rows, flag) for flag in (True, False))
    if min(frauds.height, clean.height) < MIN_FRAUDS or not merged.fields:
        return
    rows = pl.concat([frauds, clean])
    values = rows.select(merged.fields.keys())
    # A column may also tell by where it is blank.
    for signs in (values.fill_null(float("-inf")), values.select(pl.all().is_null())):
        ranks = signs.select(pl.all().rank().head(frauds.height).mean()).row(0, named=True)
        for feature, mean_rank in ranks.items():
            auroc = (mean_rank - (frauds.height + 1) / 2) / clean.height
            auroc = max(auroc, 1 - auroc)
            if auroc >= _LIMIT or (auroc >= _TWO_VALUED_LIMIT and signs[feature].n_unique() == 2):
                file = rows.drop_nulls(feature).select(**FIRST_ORIGIN)["source_file"][0]
                header = merged.fields[feature].code
                raise FraudmlError(
                    f"{file}: the column {header!r} is all but the label itself (alone it has an "
                    f"AUROC of {auroc:.3f}), so it cannot have been known in advance. Delete it, "
                    f'or put "{header}" = "ignore" under [extracts.headers].'
                )


def _sample(rows: pl.DataFrame, flag: bool) -> pl.DataFrame:
    positions = (rows["flag"] == flag).arg_true()
    return rows[positions.gather_every(1 + len(positions) // _SAMPLE)]
