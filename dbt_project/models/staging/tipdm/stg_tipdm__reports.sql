{% set measures = measures_of('tipdm_reports') %}
{% set derived = measures | selectattr('is_derived') | list %}

with checked as (
    select
        *,
        list_bool_or([
            {{ holds(measures, 'gross_profit', 'revenue', '-', 'cost_of_sales') }},
            {{ holds(measures, 'work_capital', 'current_assets', '-', 'current_liabilities') }},
            {{ holds(measures, 'current_ratio', 'current_assets', '/', 'current_liabilities') }}
        ]) as reconciles
    from {{ source('raw', 'tipdm_reports') }}
)

select
    firm_id,
    fiscal_year,
    has_flag,
    flag,
    reconciles,
    origins,
    {{ any_is_filled(derived) }} as has_derived,
    {{ measure_or_null(measures, 'total_assets') }} as report_assets
{{ in_whole_units(measures | rejectattr('is_derived')) }}
{{ in_whole_units(derived, only_if='reconciles') }}
from checked
