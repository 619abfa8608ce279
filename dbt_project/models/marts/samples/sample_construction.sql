with

steps (step, description, excluded_as) as (
    values
    (1, 'Annual reports in the extracts', null),
    (2, 'Less financial firms', 'financial firm'),
    (3, 'Less years before listing', 'before listing'),
    (4, 'Less B shares of firms with an A code', 'B share'),
    (5, 'Less rows whose target year cannot be observed', null),
    (6, 'Less rows whose label was public when the report was filed', null)
),

reports as (
    select
        reports.dataset,
        reports.firm_id,
        outcomes.is_fraud,
        case
            when reports.excluded_as is not null then steps.step
            when outcomes.is_fraud is null then 5
            when datasets.labels_dated and outcomes.revealed_on <= outcomes.known_on then 6
            else 7
        end as removed_at
    from {{ ref('int_dated_reports') }} as reports
    left join {{ ref('datasets') }} as datasets on reports.dataset = datasets.dataset
    left join steps on reports.excluded_as = steps.excluded_as
    left join {{ ref('outcomes') }} as outcomes
        on
            reports.dataset = outcomes.dataset
            and reports.firm_id = outcomes.firm_id
            and reports.fiscal_year = outcomes.feature_year
)

select
    reports.dataset,
    steps.step,
    steps.description,
    count(*) filter (where reports.removed_at = steps.step) as rows_removed,
    count(*) filter (where reports.removed_at > steps.step) as rows_left,
    count(distinct reports.firm_id) filter (where reports.removed_at > steps.step) as firms_left,
    case
        when steps.step >= 4
            then count(*) filter (where reports.removed_at > steps.step and reports.is_fraud)
    end as frauds_left
from reports
cross join steps
group by reports.dataset, steps.step, steps.description
order by reports.dataset, steps.step
