{% macro is_year_end(day) -%}
    (month({{ day }}) = 12 and day({{ day }}) = 31)
{%- endmacro %}


{# Rows dated 1 January repeat the year before. #}
{% macro is_quarter_end(day) -%}
    (month({{ day }}) % 3 = 0 and {{ day }} = last_day({{ day }}))
{%- endmacro %}


{% macro is_b_code(firm_id) -%}
    regexp_matches({{ firm_id }}, '^[29]0')
{%- endmacro %}


{# The vendor ratios whose yearly value is the mean of the quarters. #}
{% macro averaged_ratios() %}
    {% set choice = setting('csmar.average_ratios') %}
    {% set averaged = [] %}
    {% for measure in measures_of('csmar_ratios') %}
        {% if choice == 'all' or (choice == 'point_in_time' and measure.timing == 'point') %}
            {% do averaged.append(measure.feature) %}
        {% endif %}
    {% endfor %}
    {{ return(averaged) }}
{% endmacro %}


{# Continues a select list with each measure's mean. The last digit of avg() depends on row order. #}
{% macro means_of(measures) -%}
    {%- for measure in measures %}
        {%- set name = quoted(measure.feature) %}
        , list_avg(list_sort(list({{ name }}))) * {{ measure.scale }} as {{ name }}
    {%- endfor %}
{%- endmacro %}


{# A violation cell as its list of groups. Separators may be full-width, or trail. #}
{% macro cell_groups(cell) -%}
    string_split(rtrim(replace(coalesce({{ cell }}, ''), '；', ';'), '; 　'), ';')
{%- endmacro %}
