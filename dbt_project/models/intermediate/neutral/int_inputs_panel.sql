{{ config(post_hook="{{ comment_features(ref('int_input_catalog'), 'panel') }}") }}

select
    firm_id,
    fiscal_year
{{ input_columns('panel') }}
from {{ ref('int_reports') }} as reports
inner join {{ ref('stg_panel__reports') }} as panel using (firm_id, fiscal_year)
where reports.dataset = 'panel'
