{#
    Matches each firm in `labels`, at its first fraud year, with its nearest never-sanctioned peers.

    It goes in rounds. Every waiting case asks for its nearest free controls, and gets them if no
    case with a closer set asks for one of them. A case with too few left drops out. Candidates are
    neighbours in a sorted list, so no round compares all cases with all controls.
#}
{% macro match_controls(labels) -%}
with recursive

first_frauds as (
    select dataset, firm_id, min(fiscal_year) as fiscal_year
    from {{ labels }}
    group by dataset, firm_id
),

eligible as materialized (
    select dataset, firm_id, fiscal_year, industry, industry_detail, total_assets
    from {{ ref('int_dated_reports') }}
    semi join {{ ref('int_label_years') }} using (dataset, fiscal_year)
    where excluded_as is null and total_assets > 0 and (flag is not null or not has_flag)
),

-- Each control stands in two pools: its section and its detailed industry.
controls as materialized (
    select
        dataset,
        firm_id,
        fiscal_year,
        total_assets,
        unnest(['section ' || coalesce(industry, ''), 'detail ' || industry_detail]) as pool
    from eligible
    anti join first_frauds using (dataset, firm_id)
    anti join {{ ref('labels') }} using (dataset, firm_id)
),

pool_sizes as (
    select dataset, fiscal_year, pool, count(*) as n_firms
    from controls
    group by dataset, fiscal_year, pool
),

rounds as (
    select
        0 as round,
        eligible.dataset,
        eligible.firm_id,
        eligible.fiscal_year,
        eligible.total_assets,
        case
            when pool_sizes.n_firms >= rules.controls then pool_sizes.pool
            else 'section ' || coalesce(eligible.industry, '')
        end as pool,
        null::struct(asset_gap double, firm_id varchar)[] as matches
    from eligible
    inner join first_frauds using (dataset, firm_id, fiscal_year)
    inner join {{ ref('int_rules') }} as rules using (dataset)
    left join pool_sizes
        on eligible.dataset = pool_sizes.dataset
            and eligible.fiscal_year = pool_sizes.fiscal_year
            and 'detail ' || eligible.industry_detail = pool_sizes.pool

    union all

    ({{ matching_round() }})
),

sets as (
    select
        dataset,
        fiscal_year as event_year,
        row_number() over (partition by dataset order by fiscal_year, firm_id) as pair_id,
        firm_id as case_firm_id,
        list_prepend(struct_pack(asset_gap := 0::double, firm_id := firm_id), matches) as members
    from rounds
    where matches is not null and round = (select max(round) from rounds)
)

select
    dataset,
    pair_id,
    member.firm_id as firm_id,
    event_year,
    member.firm_id = case_firm_id as is_fraud,
    member.asset_gap as asset_gap
from (select *, unnest(members) as member from sets)
order by dataset, pair_id, is_fraud desc, asset_gap, firm_id
{%- endmacro %}
