"""A run's summary in words and small tables, for the terminal and for Prefect's artifact."""

from collections.abc import Iterator

import polars as pl

from fraudml.text import Block, Table, estimate, notices, percent, some, span
from fraudml.warehouse.summary import RunResult

_TOP_FIRMS = 10
# The usual reading of the population stability index: above this, a major shift.
_LARGE_SHIFT = 0.25
_BASELINES = {
    "beneish_m": "Beneish M-score",
    "dechow_f": "Dechow F-score",
    "sanctioned_before": "Sanctioned before",
}
_MOVEMENTS = {
    "sanctioned": "Fraud newly on record",
    "entered": "Entered the top 5%",
    "left": "Left the top 5%",
}
_METRICS = {
    ("all", "auroc"): "AUROC",
    ("all", "precision_at_5"): "Top 5% precision",
    ("no_earlier_fraud", "auroc"): "AUROC, no earlier fraud",
}


def headline(result: RunResult) -> str:
    if result.is_repeat:
        return f"Nothing has changed since run {result.run_id}, so its watchlist stands."
    counts = result.watchlist.group_by("dataset", maintain_order=True).len().rows()
    firms = " and ".join(f"{n:,} {dataset} firms" for dataset, n in counts)
    return f"Run {result.run_id} ranked {firms or 'no firms'}, as of {result.as_of}."


def digest(result: RunResult) -> Iterator[Block]:
    for dataset in result.watchlist["dataset"].unique(maintain_order=True):
        its = pl.col("dataset") == dataset
        yield _top_firms(dataset, result.watchlist.filter(its))
        yield from _backtest(dataset, result.metrics.filter(its))
        # A refusal is among the notes.
        for row in result.decisions.filter(its, pl.col("decision") != "refused").iter_rows(
            named=True
        ):
            yield f"Model {row['model_id']} was {row['decision']}: {row['reason']}."
        yield from _monitoring(result, its)
    yield ""
    yield from note_lines(result.notes)
    yield headline(result)
    yield from notices(result.is_invented)


def note_lines(notes: pl.DataFrame) -> Iterator[str]:
    for dataset, note in notes.select("dataset", "note").rows():
        yield f"Note on {dataset}: {note}" if dataset else f"Note: {note}"


def _top_firms(dataset: str, watchlist: pl.DataFrame) -> Table:
    top = watchlist.head(_TOP_FIRMS).select(
        Rank="rank",
        Firm=pl.concat_str("firm_id", "firm_name", separator=" ", ignore_nulls=True),
        Year=pl.col("target_year").cast(pl.String),
        Probability=pl.col("probability").map_elements(percent, pl.String),
        Sanctioned=pl.when("already_sanctioned").then(pl.lit("before")),
        Why=pl.col("top_reasons").str.split("; ").list.first(),
    )
    filled = top.select(column for column in top if column.null_count() < top.height)
    return Table(f"{dataset}: the riskiest of {watchlist.height:,} firms", filled)


def _backtest(dataset: str, metrics: pl.DataFrame) -> Iterator[Block]:
    means = metrics.filter(pl.col("target_year").is_null())
    cells = {(r["name"], r["slice"], r["metric"]): r for r in means.iter_rows(named=True)}
    names = sorted(set(means["name"]), key=lambda name: (name in _BASELINES, name))
    if not names:
        return
    table = {"Score": [_BASELINES.get(name, f"Model ({name})") for name in names]}
    for (part, metric), heading in _METRICS.items():
        rows = [cells.get((name, part, metric)) for name in names]
        form = ".2f" if metric == "auroc" else ".0%"
        table[heading] = [
            estimate(row["value"], row["low"], row["high"], form) if row else "" for row in rows
        ]
    years = metrics["target_year"].drop_nulls().unique().sort()
    yield Table(
        f"{dataset}: backtest on {span(years.to_list())}, with 95% intervals", pl.DataFrame(table)
    )
    overall, fresh = (
        cells.get((names[0], part, "base_rate")) for part in ("all", "no_earlier_fraud")
    )
    if overall:
        yield (
            f"Tested on {overall['n_fraud']:,} frauds in {overall['n']:,} firm-years "
            f"({percent(overall['n_fraud'] / overall['n'])}), "
            f"{fresh['n_fraud'] if fresh else 0:,} of them in firms with no earlier fraud."
        )
    immature = metrics.filter("is_immature")["target_year"].drop_nulls().unique().sort()
    if immature.len():
        yield f"Immature: many frauds of {span(immature.to_list())} have yet to be announced."


def _monitoring(result: RunResult, its: pl.Expr) -> Iterator[str]:
    for row in result.changes.filter(its).iter_rows(named=True):
        yield (
            f"Since the list of {row['previous_as_of']}: {row['n_added']:,} firm(s) added and "
            f"{row['n_dropped']:,} dropped, with {'a new' if row['is_new_model'] else 'the same'} "
            "model."
        )
    was = pl.format("(was {})", "previous_rank")
    described = pl.concat_str("firm_id", "firm_name", was, separator=" ", ignore_nulls=True)
    for movement, words in _MOVEMENTS.items():
        if (
            firms := result.movers.filter(its, movement=movement)
            .select(described)
            .to_series()
            .to_list()
        ):
            yield f"{words}: {some(firms, _TOP_FIRMS)}."
    drifted = result.drift.filter(its, pl.col("psi") > _LARGE_SHIFT)
    shifted = drifted["label"].fill_null(drifted["feature"]).to_list()
    if shifted:
        yield f"Shifted most since the year before: {some(shifted)}."
    for row in result.live_outcomes.filter(its).tail(1).iter_rows(named=True):
        yield (
            f"Of the top {row['n_top']:,} listed on {row['as_of']}, {row['n_top_fraud']:,} have "
            f"been sanctioned for {row['target_year']} so far, of {row['n_fraud']:,} in all."
        )
