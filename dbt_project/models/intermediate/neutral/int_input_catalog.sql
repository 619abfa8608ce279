select
    dataset,
    feature,
    kind,
    category,
    label_en,
    label_zh,
    definition
from {{ ref('int_fields') }}
where reason is null
