{% set dated = {
    'csmar_statements': ('report_type', is_year_end('period_end')),
    'csmar_ratios': (
        'report_type',
        is_quarter_end('period_end') if averaged_ratios() else is_year_end('period_end')
    ),
    'csmar_company_years': ("'A'", is_year_end('period_end')),
    'csmar_filings': ("'A'", is_year_end('period_end')),
    'csmar_governance': ("'A'", is_year_end('period_end')),
    'csmar_audit': ("'A'", is_year_end('period_end')),
} %}
{% set yearly = {'tipdm_reports': 'tipdm', 'panel': 'panel', 'esg_scores': 'csmar'} %}
{% set per_firm = {
    'csmar_companies': 'csmar', 'tej_companies': 'tej', 'tipdm_industries': 'tipdm'
} %}

with reports as (
    select * from {{ ref('int_reports') }}
),

firm_year_rows as (
    select
        'tej' as dataset,
        'tej_reports' as raw_table,
        firm_id,
        fiscal_year,
        origins,
        if(month = 12, null, 'interim period') as reason
    from {{ source('raw', 'tej_reports') }}
    {%- for raw_table, (report_type, is_wanted) in dated.items() %}
        union all
        select
            'csmar' as dataset,
            '{{ raw_table }}' as raw_table,
            firm_id,
            year(period_end) as fiscal_year,
            origins,
            case
                when {{ report_type }} != 'A' then 'parent company'
                when dayofyear(period_end) = 1 then 'opening balance'
                when not {{ is_wanted }} then 'interim period'
                {%- if raw_table == 'csmar_filings' %}
                    when filed_on <= period_end then 'filed before the year ended'
                {%- endif %}
            end as reason
        from {{ source('raw', raw_table) }}
    {%- endfor %}
    {%- for raw_table, dataset in yearly.items() %}
        union all
        select
            '{{ dataset }}' as dataset,
            '{{ raw_table }}' as raw_table,
            firm_id,
            fiscal_year,
            origins,
            null as reason
        from {{ source('raw', raw_table) }}
    {%- endfor %}
),

firm_rows as (
    {%- for raw_table, dataset in per_firm.items() %}
        select
            '{{ dataset }}' as dataset,
            '{{ raw_table }}' as raw_table,
            firm_id,
            origins
        from {{ source('raw', raw_table) }}
        {{ 'union all' if not loop.last }}
    {%- endfor %}
),

judged as (
    select
        dataset,
        firm_year_rows.raw_table,
        firm_year_rows.origins,
        coalesce(
            firm_year_rows.reason,
            if(reports.firm_id is null, 'no annual report', reports.excluded_as)
        ) as reason
    from firm_year_rows
    left join reports using (dataset, firm_id, fiscal_year)
    union all
    select
        dataset,
        firm_rows.raw_table,
        firm_rows.origins,
        'no annual report' as reason
    from firm_rows
    anti join reports using (dataset, firm_id)
)

select * from judged
where reason is not null
