with

rules as (
    select * from {{ ref('int_rules') }}
),

reports as (
    select
        dataset,
        count(distinct firm_id) as n_firms,
        count(*) as n_firm_years,
        min(fiscal_year) as first_year,
        max(fiscal_year) as last_year,
        min(fiscal_year) filter (where flag is not null) as first_flagged,
        max(fiscal_year) filter (where flag is not null) as last_flagged
    from {{ ref('int_dated_reports') }}
    where excluded_as is null
    group by dataset
),

violations as (
    select
        dataset,
        min(fiscal_year) as first_year,
        max(if(is_dated, year(revealed_on), fiscal_year))::integer as last_year,
        bool_or(is_dated) as any_dated,
        bool_or(is_counted and not is_dated) as any_undated,
        bool_or(fraud_type is not null) as any_typed
    from {{ ref('int_violations') }}
    group by dataset
)

select
    reports.dataset,
    rules.lag,
    reports.last_year >= 1000 as has_calendar,
    coalesce(violations.any_dated, false) as labels_dated,
    coalesce(violations.any_typed, false) as has_fraud_types,
    coalesce(
        rules.coverage_first, least(violations.first_year, reports.first_flagged)
    ) as coverage_first,
    coalesce(
        rules.coverage_last, greatest(violations.last_year, reports.last_flagged)
    ) as coverage_last,
    case when violations.any_undated then format(
        '{} labels have no dates. Such a fraud is taken as revealed when the annual reports are '
        || 'due for the fiscal year that comes {} year{} after {} ({}.label_delay_years).',
        if(violations.any_dated, 'Some', 'The'),
        rules.label_delay_years,
        if(rules.label_delay_years = 1, '', 's'),
        if(reports.dataset = 'tipdm', 'it', 'the last year of its case'),
        reports.dataset
    ) end as label_assumption,
    rules.is_invented,
    reports.n_firms,
    reports.n_firm_years,
    reports.first_year,
    reports.last_year
from reports
inner join rules on reports.dataset = rules.dataset
left join violations on reports.dataset = violations.dataset
order by reports.dataset
