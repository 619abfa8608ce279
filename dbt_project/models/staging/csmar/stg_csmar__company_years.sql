select
    firm_id,
    year(period_end) as fiscal_year,
    firm_name,
    industry_code,
    industry_name,
    listed_on,
    cross_code
from {{ source('raw', 'csmar_company_years') }}
where {{ is_year_end('period_end') }}
