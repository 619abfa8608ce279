{% set measures = measures_of('csmar_governance') %}
{% set all_shares = measure_or_null(measures, 'nshrttl') %}

select
    firm_id,
    year(period_end) as fiscal_year,
    firm_name,
    chair_manager_code,
    equity_nature_id,
    equity_nature,
    {{ safe_divide(measure_or_null(measures, 'directorholdshares'), all_shares) }} as held_by_board,
    {{ safe_divide(measure_or_null(measures, 'supervisorholdshares'), all_shares) }}
        as held_by_supervisors
{{ in_whole_units(measures) }}
from {{ source('raw', 'csmar_governance') }}
where {{ is_year_end('period_end') }}
