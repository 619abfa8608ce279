with

cases as (
    select
        dataset,
        firm_id,
        min(fiscal_year) as fiscal_year
    from {{ ref('labels') }}
    group by dataset, firm_id
)

select
    cases.dataset,
    cases.firm_id,
    cases.fiscal_year as event_year,
    case
        when reports.firm_id is null or reports.excluded_as is not null
            then 'no report in the sample for the first fraud year'
        when years.fiscal_year is null or (reports.has_flag and reports.flag is null)
            then 'the labels do not cover the first fraud year'
        when (reports.total_assets > 0) is not true
            then 'no total assets in the first fraud year'
        else 'too few unused controls of its industry and size'
    end as reason
from cases
left join {{ ref('int_dated_reports') }} as reports
    on
        cases.dataset = reports.dataset
        and cases.firm_id = reports.firm_id
        and cases.fiscal_year = reports.fiscal_year
left join {{ ref('int_label_years') }} as years
    on cases.dataset = years.dataset and cases.fiscal_year = years.fiscal_year
anti join {{ ref('matched_pairs') }} as pairs
    on cases.dataset = pairs.dataset and cases.firm_id = pairs.firm_id
order by cases.dataset, cases.firm_id
