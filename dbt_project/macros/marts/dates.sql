{# The day by which a year's report must be filed. #}
{% macro due_date(fiscal_year) -%}
    make_date({{ fiscal_year }} + 1, 4, 30)
{%- endmacro %}
