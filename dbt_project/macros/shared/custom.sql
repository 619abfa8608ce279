{# The names of the user's models whose columns join a dataset's features: see docs/extending.md. #}
{% macro fraudml__feature_models(dataset) %}
    {{ return([]) }}
{% endmacro %}


{% macro custom_features(dataset) %}
    select null::varchar as firm_id, null::integer as fiscal_year where false
{% endmacro %}


{% macro custom_catalog() %}
    select * from {{ ref('int_input_catalog') }} where false
{% endmacro %}
