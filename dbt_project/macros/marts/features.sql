{#
    A dataset's features, as its rows of feature_catalog describe them. An absent input is a null
    column, so no value depends on what other rows have.
#}
{% macro features_of(dataset) %}
    {%- set inputs = ref('int_inputs_' ~ dataset) %}
    {%- set catalog = rows_of(
        'from ' ~ ref('feature_catalog') ~ ' where dataset = ' ~ literal(dataset) ~ ' order by 2'
    ) | list %}
    {%- set given = catalog | selectattr('is_input') | map(attribute='feature') | list %}
    {%- set derived = catalog | selectattr('formula') | list %}
    {%- set history = derived | selectattr('kind', 'eq', 'history') | list %}
    {%- set peers = derived | selectattr('kind', 'eq', 'peer') | list %}
    {%- set plan = plan_formulas(formulas_in_order(dataset)) %}
    with

    reports as (
        select firm_id, fiscal_year, industry, industry_detail, known_on
        from {{ ref('firm_years') }}
        where dataset = '{{ dataset }}'
    ),

    figures as (
        select
            reports.*
            {%- for name in plan.inputs %},
                {{ 'inputs.' ~ quoted(name) if name in given else 'null::double' }} as "{{ name }}"
            {%- endfor %}
        from reports
        inner join {{ inputs }} as inputs using (firm_id, fiscal_year)
    ),

    this_year as (
        select * {{ formula_columns(plan.this_year) }}
        from figures
    ),

    across_years as (
        select this_year.* {{ formula_columns(plan.across_years) }}
        from this_year {{ join_earlier_years('this_year', plan.lagged) }}
    ),

    computed as materialized (
        select
            firm_id, fiscal_year, industry, industry_detail, known_on
            {%- for row in derived if row.kind not in ('history', 'peer') %},
                {{ as_float(row) }} as "{{ row.feature }}"
            {%- endfor %}
        from across_years
    ),

    peers as ({{ peer_positions('computed', peers) }}),

    history as ({{ enforcement_history(dataset, 'reports', history) }}),

    custom as ({{ custom_features(dataset) }})

    select
        firm_id,
        fiscal_year
        {%- for row in catalog %},
            {{ published_value(row) }} as "{{ row.feature }}"
        {%- endfor %}
    from {{ inputs }} as inputs
    inner join computed using (firm_id, fiscal_year)
    inner join peers using (firm_id, fiscal_year)
    inner join history using (firm_id, fiscal_year)
    left join custom using (firm_id, fiscal_year)
    order by fiscal_year, firm_id
{% endmacro %}


{# What a float cannot hold is missing. #}
{% macro as_float(row) %}
    {%- if row.kind == 'industry' -%}
        ({{ row.formula }})::float
    {%- else -%}
        case when abs("{{ row.feature }}") < 3e38 then "{{ row.feature }}"::float end
    {%- endif -%}
{% endmacro %}


{# Where the extracts have a column with a formula's name, the formula only fills its blanks. #}
{% macro published_value(row) %}
    {%- set source = {'peer': 'peers', 'history': 'history'}.get(row.kind, 'computed') -%}
    {%- set computed = source ~ '.' ~ quoted(row.feature) if row.formula else 'null' -%}
    {%- set given = ('inputs.' if row.is_input else 'custom.') ~ quoted(row.feature) -%}
    {%- if row.is_input or not row.formula -%}
        case when isfinite({{ given }}) then {{ given }} else {{ computed }} end
    {%- else -%}
        {{ computed }}
    {%- endif -%}
{% endmacro %}
