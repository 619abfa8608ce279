with statements as (
    select
        firm_id,
        fiscal_year,
        report_assets
    from {{ ref('stg_csmar__statements') }}
    where report_assets > 0
),

cross_codes as (
    select
        firm_id,
        cross_code
    from {{ source('raw', 'csmar_companies') }}
    union
    select
        firm_id,
        cross_code
    from {{ ref('stg_csmar__company_years') }}
),

links as (
    select
        firm_id as b_code,
        cross_code as a_code
    from cross_codes
    union all
    select
        cross_code as b_code,
        firm_id as a_code
    from cross_codes
    union all
    -- Where Crcd was not downloaded, the two codes still share one balance sheet.
    select
        b_shares.firm_id as b_code,
        a_shares.firm_id as a_code
    from statements as b_shares
    inner join statements as a_shares using (fiscal_year, report_assets)
    where b_shares.firm_id not in (
        select firm_id from cross_codes
        where cross_code is not null
    )
)

select
    b_code,
    min(a_code) as a_code
from links
where {{ is_b_code('b_code') }} and a_code ~ '[036]\d{5}'
group by b_code
