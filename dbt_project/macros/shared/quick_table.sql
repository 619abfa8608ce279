{#
    A table and its comments in one statement. dbt's own `table` builds aside, renames and looks the
    columns up again, which costs more than most of these queries. The transaction keeps it atomic.
#}
{% materialization quick_table, adapter='duckdb' %}
    {% set relation = this.incorporate(type='table') %}
    {% set existing = load_cached_relation(this) %}
    {% if existing and not existing.is_table %}
        {% do adapter.drop_relation(existing) %}
    {% endif %}
    {% call statement('main') %}
        create or replace table {{ relation }} as {{ compiled_code }};
        comment on table {{ relation }} is {{ literal(model.description) }};
        {%- for column in model.columns.values() %}
            comment on column {{ relation }}.{{ quoted(column.name) }} is {{ literal(column.description) }};
        {%- endfor %}
    {% endcall %}
    {{ run_hooks(post_hooks) }}
    {% do adapter.commit() %}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}
