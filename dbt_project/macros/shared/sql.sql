{# A quotient that is null, not infinite, where the denominator is zero. #}
{% macro safe_divide(numerator, denominator) -%}
    (({{ numerator }}) / nullif({{ denominator }}, 0))
{%- endmacro %}


{# Text as a SQL literal. #}
{% macro literal(text) -%}
    {{ 'null' if text is none else "'" ~ (text | replace("'", "''")) ~ "'" }}
{%- endmacro %}


{# Text as a SQL name. #}
{% macro quoted(name) -%}
    "{{ name | replace('"', '""') }}"
{%- endmacro %}


{# The rows of a query, for SQL whose columns depend on the data. Empty while dbt parses. #}
{% macro rows_of(query) %}
    {{ return(run_query(query).rows if execute else []) }}
{% endmacro %}


{# Stops the build over a mistake in the input. `fraudml build` shows the message alone. #}
{% macro refuse(message) %}
    {{ exceptions.raise_compiler_error('<refusal>' ~ message ~ '</refusal>') }}
{% endmacro %}
