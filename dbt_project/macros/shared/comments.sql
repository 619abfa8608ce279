{# A post-hook that comments the columns which the extracts decide, from a feature catalogue. #}
{% macro comment_features(catalog, dataset) %}
    {% set query %}
        select feature, concat_ws(': ', label_en, nullif(definition, label_en)) as text
        from {{ catalog }}
        where dataset = {{ literal(dataset) }}
            and feature in (select column_name from (describe {{ this }}))
    {% endset %}
    {% for row in rows_of(query) %}
        comment on column {{ this }}.{{ quoted(row.feature) }} is {{ literal(row.text) }};
    {% endfor %}
{% endmacro %}
