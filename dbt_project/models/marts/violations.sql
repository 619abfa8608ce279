select
    dataset,
    case_id,
    firm_id,
    fiscal_year,
    fraud_type,
    is_counted,
    is_company_conduct,
    min(revealed_on) as revealed_on,
    bool_and(is_dated) as is_dated
from {{ ref('int_violations') }}
where fiscal_year is not null
group by all
order by all
