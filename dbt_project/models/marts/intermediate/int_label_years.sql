{{ config(schema='intermediate') }}

with

rules as (
    select * from {{ ref('int_rules') }}
),

first_filings as (
    select
        dataset,
        fiscal_year,
        min(known_on) as known_on
    from {{ ref('int_dated_reports') }}
    group by dataset, fiscal_year
),

announcements as (
    select distinct
        dataset,
        fiscal_year,
        revealed_on,
        -- An assumed date is no sign that anyone was still collecting cases then.
        if(is_dated, year(revealed_on), fiscal_year) as reach
    from {{ ref('int_violations') }}
),

years as (
    select
        dataset,
        unnest(generate_series(min(fiscal_year), max(fiscal_year)))::integer as fiscal_year
    from first_filings
    group by dataset
),

dated as (
    select
        years.dataset,
        years.fiscal_year,
        (
            select min(first_filings.known_on) from first_filings
            where
                first_filings.dataset = years.dataset
                and first_filings.fiscal_year >= years.fiscal_year
        ) as reported_on,
        min(announcements.revealed_on) filter (
            where announcements.fiscal_year <= years.fiscal_year
        ) as started_on,
        min(announcements.revealed_on) filter (
            where announcements.reach >= years.fiscal_year
        ) as reached_on
    from years
    left join announcements on years.dataset = announcements.dataset
    group by years.dataset, years.fiscal_year
)

select
    dated.dataset,
    dated.fiscal_year,
    dated.reported_on,
    case
        when rules.coverage_first is not null then {{ due_date('dated.fiscal_year') }}
        when dated.started_on >= dated.reached_on then dated.started_on
        when dated.started_on < dated.reached_on then dated.reached_on
    end as covered_on
from dated
inner join rules on dated.dataset = rules.dataset
where
    rules.coverage_first is null
    or dated.fiscal_year between rules.coverage_first and rules.coverage_last
