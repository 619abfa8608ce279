{# Pairs each firm-year with what `labels` say `lag` years later. A null lag is the setting. #}
{% macro pair_with_labels(labels, lag='null') -%}
with

fraud_years as (
    select
        dataset,
        firm_id,
        fiscal_year,
        min(revealed_on) as revealed_on
    from {{ labels }}
    group by dataset, firm_id, fiscal_year
),

frauds_so_far as (
    select
        dataset,
        firm_id,
        fiscal_year,
        min(revealed_on) over (partition by dataset, firm_id order by fiscal_year) as revealed_on
    from fraud_years
),

pairs as (
    select
        firm_years.*,
        firm_years.fiscal_year + coalesce({{ lag }}, rules.lag) as target_year
    from {{ ref('firm_years') }} as firm_years
    inner join {{ ref('int_rules') }} as rules on firm_years.dataset = rules.dataset
),

dated as (
    select
        pairs.*,
        fraud_years.revealed_on,
        frauds_so_far.revealed_on as earlier_fraud_on,
        years.reported_on,
        case
            -- A flag speaks for its own row, whatever years the other labels cover.
            when reports.has_flag then case when reports.flag is not null then reports.known_on end
            when years.covered_on is not null
                and coalesce(reports.known_on, fraud_years.revealed_on) is not null
                then greatest(years.covered_on, least(reports.known_on, fraud_years.revealed_on))
        end as evidence_on
    from pairs
    left join {{ ref('int_label_years') }} as years
        on pairs.dataset = years.dataset and pairs.target_year = years.fiscal_year
    left join {{ ref('int_dated_reports') }} as reports
        on pairs.dataset = reports.dataset
            and pairs.firm_id = reports.firm_id
            and pairs.target_year = reports.fiscal_year
    left join fraud_years
        on pairs.dataset = fraud_years.dataset
            and pairs.firm_id = fraud_years.firm_id
            and pairs.target_year = fraud_years.fiscal_year
    asof left join frauds_so_far
        on pairs.dataset = frauds_so_far.dataset
            and pairs.firm_id = frauds_so_far.firm_id
            and pairs.target_year > frauds_so_far.fiscal_year
)

select
    dataset,
    firm_id,
    firm_name,
    industry,
    industry_detail,
    fiscal_year as feature_year,
    target_year,
    known_on,
    case
        when reported_on is not null and evidence_on is not null
            then greatest({{ due_date('target_year') }}, reported_on, evidence_on)
    end as observable_on,
    case when observable_on is not null then revealed_on is not null end as is_fraud,
    revealed_on,
    earlier_fraud_on
from dated
order by dataset, feature_year, firm_id
{%- endmacro %}
