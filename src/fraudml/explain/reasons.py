"""Turns SHAP values into reasons that an analyst can read."""

import numpy as np
import polars as pl

from fraudml.arrays import Matrix, Rows, Values
from fraudml.samples import Samples

TOP_FEATURES = 10
"""Features named for each prediction. The rest are summed by category."""
MIN_PEERS = 10
BASE = "(base)"

# Wording by the feature's kind and the side of its peers that the firm is on.
_WORDING = {
    "missing": ("{} is not reported", "{}：未披露"),
    "yes": ("{}: yes", "{}：是"),
    "no": ("{}: no", "{}：否"),
    "typical": ("{} is typical of its industry", "{}与同行业相近"),
    "highest": ("{} is the highest in its industry", "{}为同行业最高"),
    "lowest": ("{} is the lowest in its industry", "{}为同行业最低"),
    "higher": ("{} is higher than {}% of its industry", "{}高于同行业{}%的公司"),
    "lower": ("{} is lower than {}% of its industry", "{}低于同行业{}%的公司"),
}


class Standing:
    """Where each scored firm stands among the scored firms of its industry, on each feature."""

    def __init__(self, firms: Samples) -> None:
        self.firms = firms
        self.below, self.above = np.zeros_like(firms.X), np.zeros_like(firms.X)
        everyone = np.arange(len(firms.keys))
        self._compare(everyone)
        # A narrower group replaces a broader one wherever it is large enough.
        for level in ("industry", "industry_detail"):
            groups = firms.keys.with_row_index().drop_nulls(level).group_by(level).agg("index")
            for members in groups["index"]:
                if len(members) >= MIN_PEERS:
                    self._compare(members.to_numpy())

    def _compare(self, members: Rows) -> None:
        values = pl.DataFrame(self.firms.X[members], orient="row", nan_to_null=True)
        others = (pl.all().count() - 1).clip(lower_bound=1)
        for shares, descending in ((self.below, False), (self.above, True)):
            beaten = pl.all().rank("min", descending=descending) - 1
            shares[members] = values.select(beaten / others).to_numpy()


def reasons(
    standing: Standing, rows: Rows, features: list[str], values: Matrix, base: float
) -> pl.DataFrame:
    """The parts of the scores of some firms, which add up to each score."""
    firms = standing.firms
    catalog = pl.DataFrame({"feature": features}).join(
        firms.catalog.with_row_index("column"), on="feature", how="left", maintain_order="left"
    )
    catalog = catalog.with_columns(pl.col("category").fill_null("other"))
    values = _fold_peer_positions(values, catalog)
    # Half the places go to what raised the score, so that a low-risk firm has reasons too.
    rising = np.zeros(values.shape, dtype=bool)
    np.put_along_axis(rising, _largest(values, TOP_FEATURES // 2), True, axis=1)
    top = _largest(np.where(rising & (values > 0), np.inf, np.abs(values)), TOP_FEATURES)
    firm, which = np.repeat(np.arange(len(rows)), top.shape[1]), top.ravel()
    named = _describe(standing, rows[firm], catalog[which]).with_columns(
        contribution=values[firm, which].astype(float)
    )

    rest = values.astype(float)
    rest[firm, which] = 0
    ids = firms.keys["firm_id"][rows]
    totals = [pl.DataFrame({"firm_id": ids, "feature": BASE, "contribution": base})]
    for category in catalog["category"].unique().sort():
        total = rest[:, (catalog["category"] == category).to_numpy()].sum(axis=1)
        part = {"feature": f"(other {category})", "category": category, "contribution": total}
        totals.append(pl.DataFrame({"firm_id": ids, **part}))
    return pl.concat([named, *totals], how="diagonal").filter(pl.col("contribution") != 0)


def top_reasons(parts: pl.DataFrame, *by: str) -> pl.DataFrame:
    """The three features that raised each score most, as one line in each language.

    Being typical gives an analyst nothing to look into, so such reasons come last.
    """
    typical = _WORDING["typical"][0].removeprefix("{}")
    return (
        parts.filter(pl.col("contribution") > 0, pl.col("reason").is_not_null())
        .sort(~pl.col("reason").str.ends_with(typical), "contribution", "feature", descending=True)
        .group_by(*by)
        .agg(
            top_reasons=pl.col("reason").head(3).str.join("; "),
            top_reasons_zh=pl.col("reason_zh").head(3).str.join("；"),
        )
    )


def _largest(values: Matrix, count: int) -> Rows:
    """The columns of each row's largest values, the earlier of equal ones first."""
    left, rows, columns = values.copy(), np.arange(len(values)), []
    for _ in range(min(count, values.shape[1])):
        columns.append(left.argmax(axis=1))
        left[rows, columns[-1]] = -np.inf
    return np.column_stack(columns)


def _fold_peer_positions(values: Matrix, catalog: pl.DataFrame) -> Matrix:
    """A figure and its position among peers are one reason, which is worded by position anyway."""
    index = {name: at for at, name in enumerate(catalog["feature"])}
    folded = values.copy()
    for name, base in catalog.filter(kind="peer").select("feature", "base_feature").rows():
        if base in index:
            folded[:, index[base]] += values[:, index[name]]
            folded[:, index[name]] = 0
    return folded


def _describe(standing: Standing, rows: Rows, catalog: pl.DataFrame) -> pl.DataFrame:
    """One reason for each pair of a row and a feature."""
    gone = catalog["column"].is_null().to_numpy()
    columns = catalog["column"].fill_null(0).to_numpy()

    def cells(matrix: Matrix) -> Values:
        return np.where(gone, np.nan, matrix[rows, columns].astype(float))

    value, below, above = pl.col("value"), pl.col("peer_percentile"), pl.col("above")
    share = (pl.max_horizontal(below, above) * 100 + 1e-4).floor().cast(pl.Int32)
    is_flag = pl.col("kind").is_in(["flag", "industry"]) | (
        pl.col("feature") == "sanctioned_before"
    )
    case = (
        pl.when(value.is_null())
        .then(pl.lit("missing"))
        .when(is_flag)
        .then(pl.when(value > 0).then(pl.lit("yes")).otherwise(pl.lit("no")))
        .when(share < 60)
        .then(pl.lit("typical"))
        .when(share == 100)
        .then(pl.when(below > above).then(pl.lit("highest")).otherwise(pl.lit("lowest")))
        .otherwise(pl.when(below > above).then(pl.lit("higher")).otherwise(pl.lit("lower")))
    )

    def worded(language: int, label: str) -> pl.Expr:
        arguments = (pl.coalesce(label, "feature"), share)
        return pl.coalesce(
            pl.when(case == name).then(
                pl.format(texts[language], *arguments[: texts[language].count("{}")])
            )
            for name, texts in _WORDING.items()
        )

    return (
        catalog.with_columns(
            firm_id=standing.firms.keys["firm_id"][rows],
            value=cells(standing.firms.X),
            peer_percentile=cells(standing.below),
            above=cells(standing.above),
        )
        .fill_nan(None)
        .select(
            "firm_id",
            "feature",
            "category",
            value,
            below,
            reason=worded(0, "label_en"),
            reason_zh=worded(1, "label_zh"),
        )
    )
