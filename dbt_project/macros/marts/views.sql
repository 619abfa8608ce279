{% macro samples_of(dataset) -%}
    select
        outcomes.* exclude (dataset),
        features.* exclude (firm_id, fiscal_year)
    from {{ ref('outcomes') }} as outcomes
    inner join {{ ref('features_' ~ dataset) }} as features
        on outcomes.firm_id = features.firm_id and outcomes.feature_year = features.fiscal_year
    where outcomes.dataset = '{{ dataset }}'
{%- endmacro %}


{% macro matched_features_of(dataset) -%}
    select
        pairs.* exclude (dataset),
        steps.years_before,
        pairs.event_year - steps.years_before as feature_year,
        features.* exclude (firm_id, fiscal_year)
    from {{ ref('matched_pairs') }} as pairs
    cross join (values (1), (2), (3)) as steps (years_before)
    left join {{ ref('features_' ~ dataset) }} as features
        on pairs.firm_id = features.firm_id
            and pairs.event_year - steps.years_before = features.fiscal_year
    where pairs.dataset = '{{ dataset }}'
{%- endmacro %}
