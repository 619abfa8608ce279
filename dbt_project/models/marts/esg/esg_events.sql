select
    firm_id,
    fiscal_year,
    pillar,
    item,
    note
from {{ ref('int_esg_events') }}
order by all
