{% set compared = [
    'log_assets', 'total_liabilities_to_assets', 'net_income_to_assets', 'revenue_to_assets',
    'revenue_growth', 'current_ratio'
] %}

with

pairs as (
    select * from {{ ref('matched_pairs') }}
),

-- A dataset may lack any of the features; the empty first branch supplies the columns.
features as (
    select
        {% for feature in compared %}
            null::double as {{ feature }},
        {% endfor %}
        null::varchar as dataset
    where false
    {% for dataset in ['csmar', 'tej', 'tipdm', 'panel'] %}
        union all by name
        select
            '{{ dataset }}' as dataset,
            columns('^(firm_id|fiscal_year|{{ compared | join("|") }})$')
        from {{ ref('features_' ~ dataset) }}
    {% endfor %}
),

measured as (
    select
        pairs.dataset,
        pairs.is_fraud,
        unnest({{ compared }}) as feature,
        unnest([features.{{ compared | join(', features.') }}]) as amount
    from pairs
    inner join features
        on
            pairs.dataset = features.dataset
            and pairs.firm_id = features.firm_id
            and pairs.event_year = features.fiscal_year
),

-- Sorted lists fix the order of the sums, and so their last digits.
sides as (
    select
        dataset,
        feature,
        list(amount order by amount) filter (where is_fraud) as frauds,
        list(amount order by amount) filter (where not is_fraud) as controls
    from measured
    where amount is not null
    group by dataset, feature
)

select
    dataset,
    feature,
    coalesce(len(frauds), 0) as n_fraud,
    coalesce(len(controls), 0) as n_control,
    list_avg(frauds) as mean_fraud,
    list_avg(controls) as mean_control,
    {{ safe_divide(
        'mean_fraud - mean_control', 'sqrt((list_var_samp(frauds) + list_var_samp(controls)) / 2)'
    ) }} as standardized_difference
from sides
order by dataset, feature
