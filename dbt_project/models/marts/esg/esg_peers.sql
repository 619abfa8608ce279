with

firm_years as (
    select * from {{ ref('firm_years') }}
    where dataset = 'csmar'
),

pillars as (
    select
        firm_years.firm_id,
        firm_years.fiscal_year,
        firm_years.industry,
        firm_years.industry_detail,
        unnest(['E', 'S', 'G', 'total']) as pillar,
        unnest([scores.esg_e, scores.esg_s, scores.esg_g, scores.esg_total]) as score
    from {{ ref('int_esg_scores') }} as scores
    inner join firm_years
        on scores.firm_id = firm_years.firm_id and scores.fiscal_year = firm_years.fiscal_year
),

-- Each score is compared twice: within its detailed industry and within its section.
memberships as (
    select
        *,
        unnest([true, false]) as is_detail,
        unnest([industry_detail, industry]) as peer_group
    from pillars
    where score is not null
),

compared as (
    select
        *,
        max(score) over peers as best,
        min(score) over peers as worst,
        -- Decimals add up exactly, in any order.
        avg(score::decimal(38, 9)) over peers as mean,
        rank() over (peers order by score desc) as rank,
        count(*) over peers as n_peers
    from memberships
    window peers as (partition by fiscal_year, pillar, is_detail, peer_group)
)

select
    firm_id,
    fiscal_year,
    pillar,
    score,
    peer_group,
    best,
    worst,
    mean,
    rank,
    n_peers
from compared
where not is_detail or (peer_group is not null and n_peers >= {{ enough_peers() }})
qualify row_number() over (partition by firm_id, fiscal_year, pillar order by is_detail desc) = 1
order by firm_id, fiscal_year, pillar
