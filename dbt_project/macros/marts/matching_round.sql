{# One step of the recursion in `match_controls`: the cases of `rounds`, with more matched. #}
{% macro matching_round() -%}
with

waiting as (
    select dataset, fiscal_year, pool, total_assets, firm_id
    from rounds
    where matches is null
),

taken as (
    select dataset, unnest(matches).firm_id as firm_id
    from rounds
),

free as (
    select dataset, fiscal_year, pool, total_assets, firm_id
    from controls
    semi join waiting using (dataset, fiscal_year, pool)
    anti join taken using (dataset, firm_id)
),

-- A control's place in its pool by size. A case has the place of the control just below it.
placed as materialized (
    select
        *,
        sum(is_control) over (
            partition by dataset, fiscal_year, pool
            order by total_assets, firm_id rows unbounded preceding
        )::bigint as place
    from (select *, 0 as is_control from waiting union all select *, 1 from free)
),

neighbours as (
    select
        placed.*,
        rules.controls,
        rules.asset_tolerance,
        unnest(range(place - rules.controls + 1, place + rules.controls + 1)) as neighbour
    from placed
    inner join {{ ref('int_rules') }} as rules using (dataset)
    where is_control = 0
),

nearest as (
    select
        neighbours.dataset,
        neighbours.firm_id,
        neighbours.controls,
        placed.firm_id as control_id,
        abs(placed.total_assets - neighbours.total_assets) / neighbours.total_assets as asset_gap
    from neighbours
    inner join placed using (dataset, fiscal_year, pool)
    where placed.is_control = 1
        and placed.place = neighbours.neighbour
        and asset_gap <= neighbours.asset_tolerance
    qualify neighbours.controls >= row_number() over (
        partition by neighbours.dataset, neighbours.firm_id order by asset_gap, control_id
    )
),

requests as (
    select *, max(asset_gap) over (partition by dataset, firm_id) as widest_gap
    from nearest
    qualify count(*) over (partition by dataset, firm_id) = controls
),

claims as (
    select
        *,
        row_number() over (partition by dataset, control_id order by widest_gap, firm_id) as turn
    from requests
),

answers as materialized (
    select
        dataset,
        firm_id,
        case
            when max(turn) = 1 then list(struct_pack(asset_gap := asset_gap, firm_id := control_id))
        end as matches
    from claims
    group by dataset, firm_id
)

select
    rounds.round + 1,
    rounds.dataset,
    rounds.firm_id,
    rounds.fiscal_year,
    rounds.total_assets,
    rounds.pool,
    coalesce(rounds.matches, answers.matches)
from rounds
left join answers on rounds.dataset = answers.dataset and rounds.firm_id = answers.firm_id
where (rounds.matches is not null or answers.firm_id is not null)
    and exists (select 1 from answers)
{%- endmacro %}
