with

inputs as (
    select * from {{ ref('int_input_catalog') }}
    -- The samples keep these names for their keys, and a key is never a feature.
    where feature not in (
        'firm_name', 'industry', 'industry_detail', 'feature_year', 'target_year', 'known_on',
        'observable_on', 'is_fraud', 'revealed_on', 'earlier_fraud_on', 'pair_id', 'event_year',
        'asset_gap', 'years_before'
    )
),

derived as (
    select * from {{ ref('int_formula_features') }}
    union all by name
    select * from {{ ref('int_industry_features') }}
),

custom as (
    {{ custom_catalog() }}
),

features as (
    select
        derived.*,
        inputs.feature is not null as is_input
    from derived
    left join inputs on derived.dataset = inputs.dataset and derived.feature = inputs.feature
    union all by name
    select
        inputs.*,
        true as is_input
    from inputs
    anti join derived on inputs.dataset = derived.dataset and inputs.feature = derived.feature
    union all by name
    select
        *,
        false as is_input
    from custom
)

select
    features.dataset,
    features.feature,
    features.kind,
    features.category,
    features.label_en,
    features.label_zh,
    features.definition || if(
        features.is_input and features.formula is not null,
        ' The extract''s own column of this name is used wherever it has a value.',
        ''
    ) as definition,
    features.formula,
    features.base_feature,
    features.is_input
from features
semi join {{ ref('datasets') }} as datasets on features.dataset = datasets.dataset
order by features.dataset, features.feature
