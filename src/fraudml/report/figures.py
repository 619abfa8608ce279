"""A firm's key figures, set against those of its industry in the same year."""

import polars as pl

from fraudml.explain.reasons import MIN_PEERS
from fraudml.report.wording import Language
from fraudml.warehouse.database import Database

PERCENTAGES = (
    "revenue_growth",
    "gross_margin",
    "net_income_to_assets",
    "operating_cash_flow_to_assets",
    "accruals_to_assets",
    "receivables_to_revenue",
    "other_receivables_to_assets",
    "total_liabilities_to_assets",
)
KEY_FIGURES = (*PERCENTAGES, "current_ratio", "beneish_m", "dechow_f")


def key_figures(
    db: Database, dataset: str, firms: pl.DataFrame, language: Language
) -> pl.DataFrame:
    """The figures that the dataset has, for each `firm_id` of `firms` in its `feature_year`."""
    catalog = db.query(
        f"""
        select feature, label_{language} as label, list_contains($2, feature) as is_percentage
        from marts.feature_catalog
        where dataset = $1 and list_contains($3, feature)
        order by list_position($3, feature)
        """,
        [dataset, PERCENTAGES, KEY_FIGURES],
    )
    keys = ["firm_id", "fiscal_year", "industry", "industry_detail"]
    columns = [*(f"years.{key}" for key in keys), *(f"features.{f}" for f in catalog["feature"])]
    reports = db.query(
        f"""
        select {", ".join(columns)}
        from marts.features_{dataset} as features
        inner join marts.firm_years as years using (firm_id, fiscal_year)
        where dataset = $1 and list_contains($2, fiscal_year)
            and known_on <= coalesce($3, known_on)
        """,
        [dataset, firms["feature_year"].unique().to_list(), firms["as_of"].max()],
    )
    value = pl.col("value")
    return (
        reports.unpivot(index=keys, variable_name="feature")
        .cast({"value": pl.Float64})
        .drop_nulls("value")
        .with_columns(
            peer_median=_among_peers(value.median()),
            peer_percentile=_among_peers((value.rank("min") - 1) / (pl.len() - 1).clip(1)),
            n_peers=_among_peers(pl.len()),
        )
        .join(firms.select("firm_id", fiscal_year="feature_year"), on=keys[:2], how="semi")
        .join(catalog, on="feature", maintain_order="right")
        .sort("firm_id", maintain_order=True)
        .select("firm_id", *catalog.columns, "value", "peer_median", "peer_percentile", "n_peers")
    )


def _among_peers(statistic: pl.Expr) -> pl.Expr:
    """Over the narrowest group that is large enough, as in the reasons."""
    year = ("feature", "fiscal_year")
    narrowest = [
        pl.when(pl.col(level).count().over(*year, level) >= MIN_PEERS).then(
            statistic.over(*year, level)
        )
        for level in ("industry_detail", "industry")
    ]
    return pl.coalesce(*narrowest, statistic.over(year))
