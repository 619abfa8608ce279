{% set measures = measures_of('tej_reports') %}
{% set financial = measures | rejectattr('category', 'in', ['governance', 'audit']) | list %}

select
    firm_id,
    fiscal_year,
    firm_name,
    industry_code,
    industry_name,
    {{ measure_or_null(measures, 'total_assets') }} as report_assets
{{ in_whole_units(measures) }}
from {{ source('raw', 'tej_reports') }}
-- Governance is published monthly, also in years with no statements.
where month = 12 and {{ any_is_filled(financial or measures) }}
