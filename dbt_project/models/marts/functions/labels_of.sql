{{ config(
    materialized='table_function',
    parameters=['for_dataset', 'of_types'],
    persist_docs={'relation': false, 'columns': false},
    post_hook="comment on macro table {{ this }} is {{ literal(model.description) }}"
) }}

with

known as (
    select fraud_type from {{ ref('fraud_types') }}
    union
    select fraud_type from {{ ref('violations') }}
),

-- A mistyped code would otherwise leave the settings' types in force.
chosen as materialized (
    select
        coalesce(known.fraud_type, error(concat(
            'There is no fraud type ', asked.typed, '. See marts.fraud_types and marts.violations.'
        ))) as fraud_type
    from (select unnest(of_types::varchar[]) as typed) as asked
    left join known on lower(trim(asked.typed)) = lower(known.fraud_type)
)

{{ first_announcements(
    'dataset = ' ~ known_dataset('for_dataset') ~ ' and ' ~ counts_as_fraud('chosen', 'is_counted')
) }}
