with cases as (
    select distinct
        dataset,
        firm_id,
        fiscal_year
    from {{ ref('int_cases') }}
),

labels as (
    select
        dataset,
        firm_id,
        fiscal_year,
        cases.firm_id is not null or coalesce(reports.flag, false) as is_fraud
    from {{ ref('int_reports') }} as reports
    left join cases using (dataset, firm_id, fiscal_year)
    where dataset in ('panel', 'tipdm') and (reports.flag is not null or not reports.has_flag)
),

-- A copy of the label shows in a sample as well as in the whole, at a fixed cost.
sampled as (
    select * from labels
    qualify
        row_number() over (partition by dataset, is_fraud order by md5(firm_id || fiscal_year))
        <= if(is_fraud, 300, 3000)
),

cells as (
    {{ cells_beside_labels('panel', ref('stg_panel__reports'), 'panel') }}
    union all
    {{ cells_beside_labels('tipdm', ref('stg_tipdm__reports'), 'tipdm_reports') }}
),

by_value as (
    select
        dataset,
        feature,
        years_ahead,
        cell,
        count(*) filter (is_fraud) as frauds,
        count(*) filter (not is_fraud) as clean,
        sum(clean) over (partition by dataset, feature, years_ahead order by cell nulls first)
            as clean_up_to
    from cells
    group by dataset, feature, years_ahead, cell
),

-- An unusual value is any but the commonest one of the firms without fraud.
by_feature as (
    select
        dataset,
        feature,
        sum(frauds) as all_frauds,
        sum(clean) as all_clean,
        sum(frauds * (clean_up_to - clean / 2)) / all_frauds / all_clean as auroc,
        all_frauds - arg_max(frauds, (clean, cell)) as unusual_frauds,
        all_clean - max(clean) as unusual_clean
    from by_value
    group by dataset, feature, years_ahead
    having all_frauds >= 5 and all_clean >= 20
)

select distinct
    dataset,
    feature
from by_feature
where
    -- It sorts the frauds from the rest,
    auroc not between 0.01 and 0.99
    -- or is the label with a few slips,
    or unusual_frauds / all_frauds - unusual_clean / all_clean >= 0.9
    -- or is filled in for some frauds and hardly anyone else, as a penalty is.
    or (unusual_frauds >= 10 and unusual_frauds >= 19 * unusual_clean)
