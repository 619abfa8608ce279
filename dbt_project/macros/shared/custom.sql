{# The user's models whose columns join a dataset's features. See docs/extending.md. #}
{% macro custom_models(dataset) %}
    {% set models = [] %}
    {% if custom is defined and custom.feature_models is defined %}
        {% for name in custom.feature_models().get(dataset, []) %}
            {% do models.append(ref(name)) %}
        {% endfor %}
    {% endif %}
    {{ return(models) }}
{% endmacro %}


{% macro custom_columns(relation) %}
    {% set query %}
        select column_name, comment from duckdb_columns()
        where database_name = current_database()
            and schema_name = '{{ relation.schema }}'
            and table_name = '{{ relation.identifier }}'
            and column_name not in ('dataset', 'firm_id', 'fiscal_year')
    {% endset %}
    {{ return(rows_of(query)) }}
{% endmacro %}


{# A select of firm_id, fiscal_year and the user's features. The prefix keeps their names free. #}
{% macro custom_features(dataset) %}
    {%- set models = custom_models(dataset) %}
    select firm_id, fiscal_year
    {%- for relation in models %}
        {%- do refuse_repeats(relation) %}
        {%- for column in custom_columns(relation) %}
            , cast({{ quoted(column.column_name) }} as double)
                as {{ quoted('custom_' ~ column.column_name | lower) }}
        {%- endfor %}
    {%- endfor %}
    from (select cast(null as varchar) as firm_id, 0 as fiscal_year where false) as no_rows
    {%- for relation in models %}
        full join {{ relation }} using (firm_id, fiscal_year)
    {%- endfor %}
{% endmacro %}


{% macro refuse_repeats(relation) %}
    {% set query %}
        select firm_id, fiscal_year from {{ relation }}
        group by all having count(*) > 1 order by all limit 1
    {% endset %}
    {% for row in rows_of(query) %}
        {% do refuse(
            'Your feature model ' ~ relation.identifier ~ ' has several rows for firm ' ~ row.firm_id
            ~ ' in ' ~ row.fiscal_year ~ '. Give it one row per firm_id and fiscal_year.'
        ) %}
    {% endfor %}
{% endmacro %}


{# A select of the user's features with the columns of int_input_catalog. #}
{% macro custom_catalog() %}
    select * from {{ ref('int_input_catalog') }} where false
    {%- for dataset in ['csmar', 'tej', 'tipdm', 'panel'] %}
        {%- for relation in custom_models(dataset) %}
            {%- for column in custom_columns(relation) %}
                {%- set name = column.column_name %}
                {%- set node = graph.nodes.values()
                    | selectattr('alias', '==', relation.identifier) | first %}
                {%- set meta = node.columns.get(name, {}).get('config', {}).get('meta', {}) %}
                union all
                select
                    '{{ dataset }}',
                    {{ literal('custom_' ~ name | lower) }},
                    {{ literal(meta.get('kind', 'ratio')) }},
                    {{ literal(meta.get('category', 'other')) }},
                    {{ literal(meta.get('label_en', name)) }},
                    {{ literal(meta.get('label_zh', meta.get('label_en', name))) }},
                    {{ literal(column.comment or 'From your model ' ~ relation.identifier ~ '.') }}
            {%- endfor %}
        {%- endfor %}
    {%- endfor %}
{% endmacro %}
