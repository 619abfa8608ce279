"""Finds a column that is all but the label itself, such as a fine or a second fraud flag."""

from collections.abc import Iterator
from itertools import chain

import polars as pl

from fraudml.errors import FraudmlError
from fraudml.extracts.merge import FIRST_ORIGIN, Merged

MIN_FRAUDS = 10
"""With fewer, an honest column could sort the rows perfectly by chance."""
_SAMPLE = 5_000
# Whole models reach an AUROC of about 0.75. A two-valued column loses more to each wrong row.
_LIMIT, _TWO_VALUED_LIMIT = 0.995, 0.95
_FRAUDS_TO_OTHERS = 19
_BLANK = float("-inf")


def refuse_copies_of_label(merged: Merged, flags: pl.Series) -> None:
    frauds, clean = _sample(flags), _sample(~flags)
    if min(len(frauds), len(clean)) < MIN_FRAUDS or not merged.fields:
        return
    values = merged.rows.select(merged.fields.keys())
    found = chain(_sorting(values[frauds], values[clean]), _marking(values, flags, values[clean]))
    for feature, evidence in found:
        file = merged.rows.drop_nulls(feature).head(1).select(**FIRST_ORIGIN)["source_file"][0]
        header = merged.fields[feature].code
        raise FraudmlError(
            f"{file}: the column {header!r} is all but the label itself ({evidence}), so it cannot "
            f'have been known in advance. Delete it, or put "{header}" = "ignore" under '
            "[extracts.headers]."
        )


def _sorting(frauds: pl.DataFrame, clean: pl.DataFrame) -> Iterator[tuple[str, str]]:
    """Columns that sort the frauds from the rest, by their values or by where they are blank."""
    rows = pl.concat([frauds, clean])
    for signs in (rows.fill_null(_BLANK), rows.select(pl.all().is_null())):
        ranks = signs.select(pl.all().rank().head(frauds.height).mean()).row(0, named=True)
        for feature, mean_rank in ranks.items():
            auroc = (mean_rank - (frauds.height + 1) / 2) / clean.height
            auroc = max(auroc, 1 - auroc)
            if auroc >= _LIMIT or (auroc >= _TWO_VALUED_LIMIT and signs[feature].n_unique() == 2):
                yield feature, f"alone it has an AUROC of {auroc:.3f}"


def _marking(
    values: pl.DataFrame, flags: pl.Series, clean: pl.DataFrame
) -> Iterator[tuple[str, str]]:
    """Columns that stray from their usual value for some frauds and next to nobody else."""
    usual = clean.fill_null(_BLANK).quantile(0.5, "lower").row(0, named=True)
    strays = values.select(pl.col(name).fill_null(_BLANK) != value for name, value in usual.items())
    n_frauds, n_clean = (strays.filter(rows).sum().row(0) for rows in (flags, ~flags))
    odds = int(flags.sum()) / int((~flags).sum())
    for feature, frauds, others in zip(values.columns, n_frauds, n_clean, strict=True):
        # Among a matched sample's few controls, an honest rare flag may mark nobody by chance.
        if frauds >= max(MIN_FRAUDS, _FRAUDS_TO_OTHERS * max(others, odds * (others + 1))):
            yield feature, f"it marks {frauds} frauds and {others} other rows"


def _sample(is_wanted: pl.Series) -> pl.Series:
    positions = is_wanted.arg_true()
    return positions.gather_every(1 + len(positions) // _SAMPLE)
