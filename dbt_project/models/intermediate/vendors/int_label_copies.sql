{% set flagged = {
    'panel': (ref('stg_panel__reports'), measures_of('panel')),
    'tipdm': (ref('stg_tipdm__reports'), measures_of('tipdm_reports')),
} %}

with labels as (
    select
        reports.dataset,
        reports.firm_id,
        reports.fiscal_year,
        cases.firm_id is not null or coalesce(reports.flag, false) as is_fraud
    from {{ ref('int_reports') }} as reports
    left join (select distinct dataset, firm_id, fiscal_year from {{ ref('int_cases') }}) as cases
        using (dataset, firm_id, fiscal_year)
    where reports.dataset in ('panel', 'tipdm') and (reports.flag is not null or not reports.has_flag)
),

-- A copy of the label shows in a sample as well as in the whole, at a fixed cost.
sampled as (
    select * from labels
    qualify
        row_number() over (partition by dataset, is_fraud order by md5(firm_id || fiscal_year))
        <= if(is_fraud, 300, 3000)
),

cells as (
    select
        '' as dataset,
        0 as years_ahead,
        false as is_fraud,
        '' as feature,
        cast(0 as double) as cell
    where false
    {%- for dataset, (reports, measures) in flagged.items() %}
    {%- set lag = setting(dataset ~ '.lag') %}
    {%- if measures %}
    union all by name
    select *
    from (
        select
            sampled.dataset,
            sampled.fiscal_year - reports.fiscal_year as years_ahead,
            sampled.is_fraud,
            reports.* similar to '{{ measures | join("|", attribute="feature") }}'
        from sampled
        inner join {{ reports }} as reports
            on sampled.firm_id = reports.firm_id and sampled.fiscal_year - reports.fiscal_year in (0, {{ lag }})
        where sampled.dataset = '{{ dataset }}'
    ) unpivot include nulls (cell for feature in (columns(* exclude (dataset, years_ahead, is_fraud))))
    {%- endif %}
    {%- endfor %}
),

by_value as (
    select
        dataset,
        feature,
        years_ahead,
        cell,
        count(*) filter (is_fraud) as frauds,
        count(*) filter (not is_fraud) as others,
        sum(others) over (partition by dataset, feature, years_ahead order by cell nulls first) as others_up_to
    from cells
    group by dataset, feature, years_ahead, cell
),

-- An unusual value is any but the commonest one of the firms without fraud.
by_feature as (
    select
        dataset,
        feature,
        sum(frauds) as all_frauds,
        sum(others) as all_others,
        sum(frauds * (others_up_to - others / 2)) / all_frauds / all_others as auroc,
        all_frauds - arg_max(frauds, (others, cell)) as unusual_frauds,
        all_others - max(others) as unusual_others
    from by_value
    group by dataset, feature, years_ahead
    having all_frauds >= 5 and all_others >= 20
)

select distinct
    dataset,
    feature
from by_feature
where
    -- It sorts the frauds from the rest,
    auroc not between 0.01 and 0.99
    -- or is the label with a few slips,
    or unusual_frauds / all_frauds - unusual_others / all_others >= 0.9
    -- or is filled in for some frauds and hardly anyone else, as a penalty is.
    or (unusual_frauds >= 10 and unusual_frauds >= 19 * unusual_others)
