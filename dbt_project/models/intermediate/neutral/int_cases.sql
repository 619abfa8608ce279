with share_pairs as (
    select * from {{ ref('int_csmar_share_pairs') }}
),

cases as (
    select
        'csmar' as dataset,
        case_id,
        firm_id,
        fiscal_year,
        fraud_type,
        revealed_on,
        is_company_conduct
    from {{ ref('stg_csmar__violations') }}
    union all
    select
        dataset,
        case_id,
        firm_id,
        fiscal_year,
        fraud_type,
        revealed_on,
        true as is_company_conduct
    from {{ source('raw', 'cases') }}
),

-- A case is the company's, whichever of its codes it was filed under.
by_company as (
    select cases.* replace (coalesce(share_pairs.a_code, cases.firm_id) as firm_id)
    from cases
    left join share_pairs on cases.dataset = 'csmar' and cases.firm_id = share_pairs.b_code
),

by_code as (
    select * from by_company
    union all
    select by_company.* replace (share_pairs.b_code as firm_id)
    from by_company
    inner join share_pairs
        on by_company.dataset = 'csmar' and by_company.firm_id = share_pairs.a_code
    where {{ setting('sample.keep_b_shares') }}
)

-- One case fills several rows, and dates from the first. Rows that name no case stay apart.
select
    dataset,
    case_id,
    firm_id,
    fiscal_year,
    fraud_type,
    is_company_conduct,
    min(revealed_on) as revealed_on
from by_code
group by
    dataset, case_id, firm_id, fiscal_year, fraud_type, is_company_conduct,
    if(case_id is null, revealed_on, null)
