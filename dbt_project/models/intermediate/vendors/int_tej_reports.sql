with reports as (
    select * from {{ ref('stg_tej__reports') }}
),

classified as (
    select * from {{ source('raw', 'tej_reports') }}
    where coalesce(industry_code, industry_name) is not null
    qualify month = max(month) over (partition by firm_id, fiscal_year)
)

select
    'tej' as dataset,
    firm_id,
    fiscal_year,
    reports.report_assets as total_assets,
    companies.listed_on,
    coalesce(reports.firm_name, companies.firm_name) as firm_name,
    coalesce(classified.industry_code, companies.industry_code) as industry_code,
    coalesce(classified.industry_name, companies.industry_name) as industry_name
from reports
left join {{ source('raw', 'tej_companies') }} as companies using (firm_id)
asof left join classified using (firm_id, fiscal_year)
