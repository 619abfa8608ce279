{{ config(
    materialized='table_function',
    parameters=['for_dataset', 'at_lag', 'of_types'],
    persist_docs={'relation': false, 'columns': false},
    post_hook="comment on macro table {{ this }} is {{ literal(model.description) }}"
) }}

select *
from ({{ pair_with_labels(ref('labels_of') ~ '(for_dataset, of_types)', 'at_lag') }})
where dataset = {{ known_dataset('for_dataset') }}
