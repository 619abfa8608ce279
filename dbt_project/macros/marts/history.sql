{# The catalogue's history `rows`, each an aggregate of the violations announced by the filing. #}
{% macro enforcement_history(dataset, reports, rows) -%}
    select
        firm_id,
        fiscal_year
        {%- for row in rows %},
            ({{ row.formula }})::float as "{{ row.feature }}"
        {%- endfor %}
    from (
        select
            reports.firm_id,
            reports.fiscal_year,
            violations.fiscal_year as violation_year,
            violations.fraud_type,
            violations.revealed_on,
            violations.is_counted,
            violations.is_company_conduct,
            (reports.known_on - violations.revealed_on) / 365.25 as years_ago
        from {{ reports }} as reports
        left join {{ ref('int_violations') }} as violations
            on violations.dataset = '{{ dataset }}'
                and violations.is_dated
                and reports.firm_id = violations.firm_id
                and reports.known_on >= violations.revealed_on
    )
    group by firm_id, fiscal_year
{%- endmacro %}
