{# A value of fraudml.toml by its dotted path, such as 'csmar.lag'. None while dbt parses. #}
{% macro setting(path) %}
    {% set found = namespace(value=none) %}
    {% for row in rows_of('select settings from ' ~ source('raw', 'settings')) %}
        {% set found.value = fromjson(row.settings) %}
        {% for key in path.split('.') %}
            {% set found.value = found.value[key] %}
        {% endfor %}
    {% endfor %}
    {{ return(found.value) }}
{% endmacro %}
