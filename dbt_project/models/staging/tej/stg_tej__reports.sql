{% set measures = measures_of('tej_reports') %}
{% set financial = measures | rejectattr('category', 'in', ['governance', 'audit']) | list %}

select
    firm_id,
    fiscal_year,
    firm_name,
    industry_code,
    industry_name,
    {{ measure_or_null(measures, 'total_assets') }} as report_assets
    {{- in_whole_units(measures) }}
from {{ source('raw', 'tej_reports') }}
where
    month = 12
    {%- if financial %}
        -- Governance is published monthly, also in years with no statements.
        and coalesce({% for measure in financial %}{{ quoted(measure.feature) }}, {% endfor %}null) is not null
    {%- endif %}
