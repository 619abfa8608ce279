{{ config(
    schema='intermediate', post_hook="{{ refuse_unknown_types(this, ref('int_rules')) }}"
) }}

with

rules as (
    select * from {{ ref('int_rules') }}
),

chosen as (
    select distinct unnest(chosen_types::json::text[]) as fraud_type from rules
),

cases_and_flags as (
    select
        dataset,
        case_id,
        firm_id,
        fiscal_year,
        fraud_type,
        revealed_on,
        is_company_conduct
    from {{ ref('int_cases') }}
    where fiscal_year is not null or revealed_on is not null
    union all
    select
        dataset,
        flag_case_id as case_id,
        firm_id,
        fiscal_year,
        null as fraud_type,
        flag_revealed_on as revealed_on,
        true as is_company_conduct
    from {{ ref('int_reports') }}
    where flag
),

-- Without an id, a case is one announcement or else a run of consecutive years.
grouped as (
    select
        *,
        case
            when revealed_on is not null then coalesce(case_id, revealed_on::varchar)
            when dataset = 'tipdm' then fiscal_year::varchar
            else coalesce(case_id, 'run ' || (fiscal_year - dense_rank() over (
                partition by dataset, firm_id, case_id, revealed_on order by fiscal_year
            )))
        end as case_key
    from cases_and_flags
),

spanned as (
    select
        *,
        max(fiscal_year) over (partition by dataset, firm_id, case_key, revealed_on) as last_year
    from grouped
),

dated as (
    select
        spanned.dataset,
        spanned.firm_id,
        spanned.fiscal_year,
        spanned.fraud_type,
        spanned.is_company_conduct,
        coalesce(
            spanned.case_id,
            spanned.firm_id || '/' || coalesce(spanned.revealed_on::text, spanned.last_year::text)
        ) as case_id,
        coalesce(
            spanned.revealed_on, {{ due_date('spanned.last_year + rules.label_delay_years') }}
        ) as revealed_on,
        spanned.revealed_on is not null as is_dated,
        spanned.is_company_conduct and (
            {{ is_csmar_code('spanned.fraud_type') }} is not true
            or list_contains(rules.preset_types, spanned.fraud_type)
        ) as is_in_preset
    from spanned
    inner join rules on spanned.dataset = rules.dataset
)

select
    dataset,
    case_id,
    firm_id,
    fiscal_year,
    fraud_type,
    revealed_on,
    is_dated,
    is_company_conduct,
    {{ counts_as_fraud('chosen', 'is_in_preset') }} as is_counted
from dated
