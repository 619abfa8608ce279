select
    firm_id,
    fiscal_year,
    pillar,
    item,
    note
from {{ source('raw', 'esg_events') }}
