{% set measures = measures_of('csmar_ratios') %}
{% set averaged = measures | selectattr('feature', 'in', averaged_ratios()) | list %}
{% set others = measures | reject('in', averaged) %}

with means as (
    select
        firm_id,
        year(period_end) as fiscal_year{{ means_of(averaged) }}
    from {{ source('raw', 'csmar_ratios') }}
    where report_type = 'A' and {{ is_quarter_end('period_end') }}
    group by firm_id, year(period_end)
),

year_ends as (
    select
        firm_id,
        year(period_end) as fiscal_year,
        firm_name,
        industry_code,
        true as has_year_end{{ in_whole_units(others) }}
    from {{ source('raw', 'csmar_ratios') }}
    where report_type = 'A' and {{ is_year_end('period_end') }}
)

select *
from means
left join year_ends using (firm_id, fiscal_year)
