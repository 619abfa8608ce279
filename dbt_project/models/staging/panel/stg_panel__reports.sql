{% set measures = measures_of('panel') %}

select
    firm_id,
    fiscal_year,
    firm_name,
    industry,
    industry_detail,
    filed_on,
    has_flag,
    flag,
    revealed_on,
    case_id,
    {{ measure_or_null(measures, 'total_assets') }} as report_assets
{{ in_whole_units(measures) }}
from {{ source('raw', 'panel') }}
