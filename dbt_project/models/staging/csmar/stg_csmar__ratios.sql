with consolidated as (
    select
        *,
        year(period_end) as fiscal_year,
        quarter(period_end) as quarter_number
    from {{ source('raw', 'csmar_ratios') }}
    where report_type = 'A' and {{ is_quarter_end('period_end') }}
),

firm_years as (
    select distinct
        firm_id,
        fiscal_year
    from consolidated
)

-- The quarters sit side by side, because the last digit of avg() depends on the order of rows.
select
    firm_years.firm_id,
    firm_years.fiscal_year,
    q4.firm_name,
    q4.industry_code,
    q4.firm_id is not null as has_year_end
{{ yearly_ratios(measures_of('csmar_ratios'), averaged_ratios()) }}
from
    firm_years
{%- for number in [1, 2, 3, 4] %}
    left join consolidated as q{{ number }}
        on
            firm_years.firm_id = q{{ number }}.firm_id
            and firm_years.fiscal_year = q{{ number }}.fiscal_year
            and q{{ number }}.quarter_number = {{ number }}
{%- endfor %}
