{{ config(post_hook="{{ comment_features(ref('int_input_catalog'), 'csmar') }}") }}

select
    firm_id,
    fiscal_year
{{ input_columns('csmar') }}
from {{ ref('int_reports') }} as reports
left join {{ ref('stg_csmar__statements') }} as csmar_statements using (firm_id, fiscal_year)
left join {{ ref('stg_csmar__ratios') }} as csmar_ratios using (firm_id, fiscal_year)
left join {{ ref('stg_csmar__governance') }} as csmar_governance using (firm_id, fiscal_year)
left join {{ ref('stg_csmar__audit') }} as csmar_audit using (firm_id, fiscal_year)
left join {{ ref('int_csmar_indicators') }} as computed using (firm_id, fiscal_year)
where reports.dataset = 'csmar'
