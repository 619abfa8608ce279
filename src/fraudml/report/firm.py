"""What is shown about a firm, in the report and in the terminal."""

from dataclasses import dataclass

import polars as pl

from fraudml.report.figures import key_figures
from fraudml.report.wording import Language, Words
from fraudml.warehouse.database import Database
from fraudml.warehouse.firms import find_firm

INDUSTRY_SCHEMES = {"csmar": "csrc", "tipdm": "csrc", "tej": "tse"}
RUNS_SHOWN = 6
ESG_YEARS_SHOWN = 5


@dataclass(frozen=True)
class FirmView:
    """Every frame has `firm_id`, and holds only what was public on the watchlist's date."""

    summary: pl.DataFrame
    """The firm's row of the watchlist, with `n_firms`. Its score is null if it is not on it."""
    by_type: pl.DataFrame
    """`fraud_type, label, probability, rank, rank_change, has_own_model`, and `top_reasons` where
    they are not the firm's general ones."""
    history: pl.DataFrame
    """`kind` (backtest or live)`, as_of, target_year, probability, rank, n_firms, is_fraud`."""
    reasons: pl.DataFrame
    """`feature, category, reason, contribution, value, peer_percentile`, largest first."""
    figures: pl.DataFrame
    """`feature, label, is_percentage, value, peer_median, peer_percentile, n_peers`."""
    enforcement: pl.DataFrame
    """`revealed_on` (null where the labels have no dates)`, years, violation, is_counted`."""
    esg: pl.DataFrame
    """`fiscal_year, pillar, score, worst, mean, best, rank, n_peers`."""
    esg_events: pl.DataFrame
    """`fiscal_year, pillar, item, note`."""


def firm_view(
    db: Database, firm_id: str, *, dataset: str | None = None, language: Language = "en"
) -> FirmView:
    """One firm, by its code or its name."""
    dataset, found = find_firm(db, firm_id, dataset)
    return load_firms(db, dataset, Words(language), found)


def load_firms(db: Database, dataset: str, words: Words, firm_id: str | None = None) -> FirmView:
    """The view of one firm, or else of every firm on the watchlist."""

    def query(sql: str) -> pl.DataFrame:
        return db.query(f"with {_SCOPE} {sql}", [dataset, firm_id])

    summary = query(_summary(words, INDUSTRY_SCHEMES.get(dataset, "")))
    return FirmView(
        summary=summary,
        by_type=query(_by_type(words)),
        history=query(_HISTORY),
        reasons=query(_reasons(words)),
        figures=key_figures(db, dataset, summary, words.language),
        enforcement=query(_enforcement(words)),
        esg=query(_ESG),
        esg_events=query(_ESG_EVENTS),
    )


_SCOPE = """
    watchlist as (select * from results.watchlist where dataset = $1),
    listing as (
        select
            any_value(run_id) as run_id, any_value(model_id) as model_id, count(*) as n_firms,
            coalesce(any_value(as_of), date '9999-12-31') as as_of
        from watchlist
    ),
    firms as (
        select firm_id, coalesce(any_value(feature_year), max(fiscal_year)) as fiscal_year
        from marts.firm_years left join watchlist using (dataset, firm_id)
        where dataset = $1 and if($2::varchar is null, rank is not null, firm_id = $2)
        group by firm_id
    )
"""

_HISTORY = f"""
    , live_runs as (
        select arg_max(run_id, started_at) as run_id
        from results.runs
        where
            run_id in (select run_id from results.watchlist_history where dataset = $1)
            and as_of <= (select as_of from listing)
        group by as_of
        order by as_of desc
        limit {RUNS_SHOWN}
    ),
    scores as (
        select
            firm_id, kind, as_of, target_year, probability, rank,
            count(*) over (partition by run_id, kind, target_year) as n_firms, is_fraud
        from results.predictions
        where dataset = $1 and target = 'fraud' and (
            kind = 'live' and run_id in (from live_runs)
            or kind = 'backtest'
            and run_id in (select run_id from results.fits semi join listing using (model_id))
        )
    )
    select * from scores semi join firms using (firm_id)
    order by firm_id, target_year, kind, as_of
"""

_ESG = f"""
    select firm_id, esg.fiscal_year, pillar, score, worst, mean, best, rank, n_peers
    from marts.esg_peers as esg inner join firms using (firm_id)
    where $1 = 'csmar' and esg.fiscal_year <= firms.fiscal_year
    qualify dense_rank() over (partition by firm_id order by esg.fiscal_year desc)
        <= {ESG_YEARS_SHOWN}
    order by firm_id, esg.fiscal_year, list_position(['total', 'E', 'S', 'G'], pillar)
"""

_ESG_EVENTS = """
    select firm_id, events.fiscal_year, pillar, item, note
    from marts.esg_events as events inner join firms using (firm_id)
    where $1 = 'csmar' and events.fiscal_year <= firms.fiscal_year
    order by firm_id, events.fiscal_year desc, pillar, item, note
"""


def _summary(words: Words, scheme: str) -> str:
    return f"""
        select
            dataset, firm_id, years.firm_name, years.industry,
            coalesce(names.label_{words.language}, years.industry) as industry_name,
            fiscal_year as feature_year, target_year, watchlist.as_of, probability, rank, n_firms,
            rank_change, probability_change, already_sanctioned,
            {words.column("top_reasons")} as top_reasons
        from firms
        inner join marts.firm_years as years using (firm_id, fiscal_year)
        left join watchlist using (dataset, firm_id)
        left join reference.industries as names
            on names.scheme = '{scheme}' and names.industry = years.industry
        cross join listing
        where dataset = $1
        order by rank, firm_id
    """


def _by_type(words: Words) -> str:
    return f"""
        , general as (select firm_id, {words.column("top_reasons")} as reasons from watchlist)
        select
            firm_id, target as fraud_type, coalesce(label_{words.language}, target) as label,
            probability, rank, rank_change,
            (fits.parameters ->> 'has_own_model')::boolean as has_own_model,
            nullif({words.column("top_reasons")}, general.reasons) as top_reasons
        from results.watchlist_by_type
        semi join firms using (firm_id)
        inner join general using (firm_id)
        inner join (select model_id, parameters from results.fits) as fits using (model_id)
        left join marts.fraud_types on target = fraud_type
        where dataset = $1
        order by firm_id, probability desc, target
    """


def _reasons(words: Words) -> str:
    return f"""
        select
            firm_id, feature, category, {words.column("reason")} as reason, contribution, value,
            peer_percentile
        from results.reasons
        semi join listing using (run_id)
        semi join firms using (firm_id)
        where dataset = $1 and target = 'fraud'
        order by firm_id, starts_with(feature, '('), abs(contribution) desc, feature
    """


def _enforcement(words: Words) -> str:
    return f"""
        select
            firm_id, if(is_dated, revealed_on, null) as revealed_on,
            array_to_string(list_sort(list(distinct fiscal_year)), ', ') as years,
            array_to_string(
                list_sort(list(distinct coalesce(label_{words.language}, fraud_type))), '; '
            ) as violation,
            is_counted
        from marts.violations
        semi join firms using (firm_id)
        left join marts.fraud_types using (fraud_type)
        where dataset = $1 and (not is_dated or revealed_on <= (select as_of from listing))
        group by firm_id, case_id, is_counted, 2
        order by firm_id, 2 desc, years desc, is_counted desc, violation
    """
