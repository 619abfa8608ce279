{{ config(post_hook="{{ comment_features(ref('int_input_catalog'), 'tipdm') }}") }}

select
    firm_id,
    fiscal_year
{{ input_columns('tipdm') }}
from {{ ref('int_reports') }} as reports
inner join {{ ref('stg_tipdm__reports') }} as tipdm_reports using (firm_id, fiscal_year)
where reports.dataset = 'tipdm'
