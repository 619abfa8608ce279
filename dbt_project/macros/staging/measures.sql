{# The measure columns of a raw table. They are whatever the user downloaded. #}
{% macro measures_of(raw_table) %}
    {% set query %}
        select feature, scale, timing, category, is_derived
        from {{ source('raw', 'fields') }}
        where raw_table = '{{ raw_table }}'
        order by feature
    {% endset %}
    {{ return(rows_of(query)) }}
{% endmacro %}


{# Continues a select list with the measures, in whole currency units and fractions. #}
{% macro in_whole_units(measures, only_if='true') -%}
    {%- for measure in measures %}
        {%- set name = quoted(measure.feature) %}
        , if({{ only_if }}, {{ name }} * {{ measure.scale }}, null) as {{ name }}
    {%- endfor %}
{%- endmacro %}


{# One measure in whole units, or null if it was not downloaded. #}
{% macro measure_or_null(measures, feature) -%}
    {%- for measure in measures if measure.feature == feature -%}
        {{ quoted(feature) }} * {{ measure.scale }}
    {%- else -%}
        cast(null as double)
    {%- endfor -%}
{%- endmacro %}


{# Whether a row has a value for any of the measures. #}
{% macro any_is_filled(measures) -%}
    coalesce({% for measure in measures %}{{ quoted(measure.feature) }}, {% endfor %}null) is not null
{%- endmacro %}


{# Whether a vendor's figure follows, within rounding, from two items of its own row. #}
{% macro holds(measures, figure, first, operator, second) -%}
    {%- set stated = measure_or_null(measures, figure) -%}
    abs(
        {{ measure_or_null(measures, first) }} {{ operator }} ({{ measure_or_null(measures, second) }})
        - {{ stated }}
    ) <= 0.001 * abs({{ stated }})
{%- endmacro %}


{#
    Continues a select list with a dataset's inputs. Each raw table is joined under its own name.
    One pattern stands for its columns, as dbt is slow to add ephemeral models to a long query.
#}
{% macro input_columns(dataset) -%}
    {%- set query %}
        select raw_table, string_agg(feature, '|' order by feature) as features
        from {{ ref('int_fields') }}
        where dataset = '{{ dataset }}' and reason is null
        group by raw_table
        order by raw_table desc
    {%- endset %}
    {%- for row in rows_of(query) %}
        , {{ row.raw_table }}.* similar to '{{ row.features }}'
    {%- endfor %}
{%- endmacro %}
