{{ config(materialized='ephemeral') }}

with

seed as (
    select * from {{ ref('derived_features') }}
),

inputs as (
    select * from {{ ref('int_input_catalog') }}
),

available as (
    select
        dataset,
        list(input_name) as input_names
    from (
        select
            dataset,
            feature as input_name
        from inputs
        union all
        select distinct
            dataset,
            unnest([
                'announcements', if({{ is_csmar_code('fraud_type') }}, 'violation_codes', null)
            ]) as input_name
        from {{ ref('int_violations') }}
        where is_dated
    )
    group by dataset
),

-- In `inputs` a space means "and" and a bar means "or".
named as (
    select
        available.dataset,
        seed.* exclude (inputs),
        null::varchar as base_feature
    from seed
    cross join available
    where list_bool_and([
        list_has_any(available.input_names, string_split(need, '|'))
        for need in string_split(seed.inputs, ' ')
    ])
),

amounts as (
    select
        inputs.*,
        'to_assets' as variants
    from inputs
    inner join available on inputs.dataset = available.dataset
    anti join seed on seed.feature in (inputs.feature, inputs.feature || '_to_assets')
    where
        inputs.kind = 'amount'
        and inputs.feature <> 'total_assets'
        and list_contains(available.input_names, 'total_assets')
),

scaled as (
    {{ variants_of('amounts', 'to_assets') }}
),

changing as (
    select * from named
    where list_contains(string_split(variants, ' '), 'change')
    union all by name
    select * from scaled
),

changes as (
    {{ variants_of('changing', 'change') }}
),

compared as (
    select * from named
    where list_contains(string_split(variants, ' '), 'peer')
    union all by name
    select * from changes
    where list_contains(string_split(variants, ' '), 'change_peer')
),

peers as (
    {{ variants_of('compared', 'peer') }}
)

select * from named
union all by name
select * from scaled
union all by name
select * from changes
union all by name
select * from peers
