{{ config(post_hook="{{ comment_features(ref('int_input_catalog'), 'tej') }}") }}

select
    firm_id,
    fiscal_year
{{ input_columns('tej') }}
from {{ ref('int_reports') }} as reports
inner join {{ ref('stg_tej__reports') }} as tej_reports using (firm_id, fiscal_year)
where reports.dataset = 'tej'
