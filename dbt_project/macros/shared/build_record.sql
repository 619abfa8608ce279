{#
    Loads the raw tables before any model opens a connection, since only later connections see
    them, and voids the record of the last build while the marts may be half made.
#}
{% macro begin_build() %}
    {% if execute %}
        {% for node in graph.sources.values() if node.package_name == 'fraudml' %}
            {% do source(node.source_name, node.name) %}
        {% endfor %}
    {% endif %}
    {% if flags.WHICH != 'test' %}
        create schema if not exists audit;
        create table if not exists audit.build (
            extracts_digest varchar, project_digest varchar, relations varchar[]
        );
        comment on table audit.build is 'What the marts were built from. One row.';
        comment on column audit.build.extracts_digest is
            'A hash of the extracts and the settings. Null after a failed or partial build.';
        comment on column audit.build.project_digest is 'A hash of the dbt project and its seeds.';
        comment on column audit.build.relations is 'The tables and views that the build made.';
        update audit.build set extracts_digest = null;
    {% endif %}
{% endmacro %}


{# After a whole build, drops what only earlier builds made and records what this one read. #}
{% macro end_build(results) %}
    {% set inputs = (source('raw', 'settings'), source('project', 'digest')) %}
    {% set nodes = graph.nodes.values() if execute else [] %}
    {% set stored = nodes
        | selectattr('resource_type', 'in', ['model', 'seed'])
        | rejectattr('config.materialized', '==', 'ephemeral') | list %}
    {% set passed = results | selectattr('status', 'in', ['success', 'pass', 'warn', 'no-op'])
        | map(attribute='node.unique_id') | list %}
    {% set left_out = stored | rejectattr('unique_id', 'in', passed) | list %}

    {% if stored and not left_out and passed | length == results | length %}
        {% set relations = [] %}
        {% set kinds = ('seed', 'quick_table', 'table', 'view', 'incremental') %}
        {% for node in stored if node.config.materialized in kinds %}
            {% do relations.append(node.schema ~ '.' ~ node.alias) %}
        {% endfor %}
        {% set stale %}
            select table_schema, table_name, if(table_type = 'VIEW', 'view', 'table') as kind
            from information_schema.tables, audit.build
            where table_catalog = current_database()
                and table_schema || '.' || table_name in build.relations
                and table_schema || '.' || table_name not in {{ relations }}
        {% endset %}
        {% for row in rows_of(stale) %}
            drop {{ row.kind }} {{ quoted(row.table_schema) }}.{{ quoted(row.table_name) }};
        {% endfor %}
        delete from audit.build;
        insert into audit.build
        select fingerprint, digest, {{ relations | sort }} from {{ inputs | join(', ') }};
    {% endif %}
{% endmacro %}
