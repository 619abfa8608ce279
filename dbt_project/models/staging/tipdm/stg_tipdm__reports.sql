{% set measures = measures_of('tipdm_reports') %}
{% set identities = [
    ('gross_profit', 'revenue', '-', 'cost_of_sales'),
    ('work_capital', 'current_assets', '-', 'current_liabilities'),
    ('current_ratio', 'current_assets', '/', 'current_liabilities'),
] %}

with checked as (
    select
        *,
        list_bool_or([
            {%- for derived, first, operator, second in identities %}
                abs(
                    {{ measure_or_null(measures, first) }}
                    {{ operator }} ({{ measure_or_null(measures, second) }})
                    - {{ measure_or_null(measures, derived) }}
                ) <= 0.001 * abs({{ measure_or_null(measures, derived) }}){{ ',' if not loop.last }}
            {%- endfor %}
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
    list_count([
        {%- for measure in measures if measure.is_derived %}{{ quoted(measure.feature) }}, {% endfor -%}
        null
    ]) > 0 as has_derived,
    {{ measure_or_null(measures, 'total_assets') }} as report_assets
    {{- in_whole_units(measures | rejectattr('is_derived')) }}
    {%- for measure in measures if measure.is_derived %}
        {%- set name = quoted(measure.feature) %}
        , if(reconciles, {{ name }} * {{ measure.scale }}, null) as {{ name }}
    {%- endfor %}
from checked
