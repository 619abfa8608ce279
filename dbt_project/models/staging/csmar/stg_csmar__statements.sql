{% set measures = measures_of('csmar_statements') %}

select
    firm_id,
    year(period_end) as fiscal_year,
    firm_name,
    {{ measure_or_null(measures, 'total_assets') }} as report_assets
{{ in_whole_units(measures) }}
from {{ source('raw', 'csmar_statements') }}
where report_type = 'A' and {{ is_year_end('period_end') }}
