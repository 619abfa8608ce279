with statements as (
    select * from {{ ref('stg_csmar__statements') }}
),

ratios as (
    select * from {{ ref('stg_csmar__ratios') }}
    where has_year_end
),

company_years as (
    select * from {{ ref('stg_csmar__company_years') }}
),

companies as (
    select * from {{ source('raw', 'csmar_companies') }}
),

filings as (
    select
        firm_id,
        year(period_end) as fiscal_year,
        filed_on
    from {{ source('raw', 'csmar_filings') }}
    where {{ is_year_end('period_end') }} and filed_on > period_end
),

listings as (
    select
        firm_id,
        min(listed_on) as listed_on
    from company_years
    group by firm_id
),

classified as (
    select
        *,
        fiscal_year as classified_in
    from company_years
    where coalesce(industry_code, industry_name) is not null
),

firm_years as (
    select
        firm_id,
        fiscal_year,
        statements.report_assets as total_assets,
        coalesce(statements.firm_name, ratios.firm_name) as firm_name,
        ratios.industry_code
    from statements
    full join ratios using (firm_id, fiscal_year)
)

-- The company table is as of the download, so it gives the industry only where no year does.
select
    'csmar' as dataset,
    firm_id,
    fiscal_year,
    firm_years.total_assets,
    filings.filed_on,
    coalesce(company_years.firm_name, firm_years.firm_name, companies.firm_name) as firm_name,
    upper(
        coalesce(classified.industry_code, firm_years.industry_code, companies.industry_code)
    ) as industry_code,
    coalesce(classified.industry_name, companies.industry_name) as industry_name,
    coalesce(classified.classified_in, fiscal_year) as classified_in,
    least(companies.listed_on, listings.listed_on) as listed_on,
    firm_id in (select b_code from {{ ref('int_csmar_share_pairs') }}) as is_b_share
from firm_years
left join company_years using (firm_id, fiscal_year)
left join filings using (firm_id, fiscal_year)
left join companies using (firm_id)
left join listings using (firm_id)
asof left join classified using (firm_id, fiscal_year)
