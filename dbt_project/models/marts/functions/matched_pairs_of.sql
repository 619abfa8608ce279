{{ config(
    materialized='table_function',
    parameters=['for_dataset', 'of_types'],
    persist_docs={'relation': false, 'columns': false},
    post_hook="comment on macro table {{ this }} is {{ literal(model.description) }}"
) }}

{{ match_controls(ref('labels_of') ~ '(for_dataset, of_types)') }}
