{{ config(schema='intermediate') }}

select
    dataset,
    firm_id,
    fiscal_year,
    firm_name,
    industry,
    industry_detail,
    total_assets,
    has_flag,
    flag,
    excluded_as,
    coalesce(filed_on, {{ due_date('fiscal_year') }}) as known_on
from {{ ref('int_reports') }}
