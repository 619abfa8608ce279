{{ config(
    materialized='table_function',
    parameters=['for_dataset', 'of_types'],
    persist_docs={'relation': false, 'columns': false},
    post_hook="comment on macro table {{ this }} is {{ literal(model.description) }}"
) }}

with

chosen as (
    select unnest(of_types::varchar[]) as fraud_type
)

{{ first_announcements('dataset = for_dataset and ' ~ counts_as_fraud('chosen', 'is_counted')) }}
