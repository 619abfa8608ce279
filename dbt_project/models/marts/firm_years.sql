select
    dataset,
    firm_id,
    fiscal_year,
    firm_name,
    industry,
    industry_detail,
    total_assets,
    known_on
from {{ ref('int_dated_reports') }}
where excluded_as is null
order by dataset, firm_id, fiscal_year
