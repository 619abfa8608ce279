{#
    A dataset's features, as its rows of feature_catalog describe them. An absent input is a null
    column, so no value depends on what other rows have.
#}
{% macro features_of(dataset) -%}
{%- set inputs = ref('int_inputs_' ~ dataset) %}
{%- set catalog = rows_of(
    "select * from " ~ ref('feature_catalog') ~ " where dataset = '" ~ dataset ~ "' order by feature"
) | list %}
{%- set given = catalog | selectattr('is_input') | map(attribute='feature') | list %}
{%- set derived = catalog | selectattr('formula') | list %}
{%- set plan = plan_formulas(formulas_in_order(dataset)) %}
{%- set history = derived | selectattr('kind', 'eq', 'history') | list %}
{%- set peers = derived | selectattr('kind', 'eq', 'peer') | list %}
with

reports as (
    select firm_id, fiscal_year, industry, industry_detail, known_on
    from {{ ref('firm_years') }}
    where dataset = '{{ dataset }}'
),

this_year as (
    select
        *
        {%- for feature, formula in plan.this_year.items() %},
        ({{ formula }})::double as "{{ feature }}"
        {%- endfor %}
    from (
        select
            reports.*
            {%- for name in plan.inputs %},
            {{ 'inputs."' ~ name ~ '"' if name in given else 'null::double' }} as "{{ name }}"
            {%- endfor %}
        from reports
        inner join {{ inputs }} as inputs using (firm_id, fiscal_year)
    )
),

across_years as (
    select
        this_year.*
        {%- for feature, formula in plan.across_years.items() %},
        ({{ formula }})::double as "{{ feature }}"
        {%- endfor %}
    from this_year
    {%- for year, names in plan.lagged.items() %}
    left join (
        select firm_id, fiscal_year, known_on
            {%- for name in names %}, "{{ name }}" as "{{ year }}.{{ name }}"{% endfor %}
        from this_year
    ) as {{ year }}
        on this_year.firm_id = {{ year }}.firm_id
            and this_year.fiscal_year = {{ year }}.fiscal_year + {{ year[5:] or 1 }}
            and this_year.known_on >= {{ year }}.known_on
    {%- endfor %}
),

computed as materialized (
    select
        firm_id, fiscal_year, industry, industry_detail, known_on
        {%- for row in derived if row.kind not in ('history', 'peer') %},
        {% if row.kind == 'industry' -%}
        ({{ row.formula }})::float
        {%- else -%}
        case when abs("{{ row.feature }}") < 3e38 then "{{ row.feature }}"::float end
        {%- endif %} as "{{ row.feature }}"
        {%- endfor %}
    from across_years
),

peers as ({{ peer_positions('computed', peers) }}),

history as ({{ enforcement_history(dataset, 'reports', history) }}),

custom as ({{ custom_features(dataset) }})

select
    firm_id,
    fiscal_year
    {%- for row in catalog %}
    {%- set name = '"' ~ row.feature ~ '"' %}
    {%- set source = {'peer': 'peers', 'history': 'history'}.get(row.kind, 'computed') %},
    coalesce(
        {%- if row.is_input %}case when isfinite(inputs.{{ name }}) then inputs.{{ name }} end{% endif %}
        {{- ', ' if row.is_input and row.formula }}
        {%- if row.formula %}{{ source }}.{{ name }}{% elif not row.is_input %}custom.{{ name }}{% endif -%}
    ) as {{ name }}
    {%- endfor %}
from {{ inputs }} as inputs
inner join computed using (firm_id, fiscal_year)
inner join peers using (firm_id, fiscal_year)
inner join history using (firm_id, fiscal_year)
left join custom using (firm_id, fiscal_year)
order by fiscal_year, firm_id
{%- endmacro %}


{# The seed's formulas in its own order, then the scaled items, then the changes that use them. #}
{% macro formulas_in_order(dataset) %}
    {% set query %}
        select feature, formula, 0 as stage, rowid as line
        from {{ ref('derived_features') }}
        where kind <> 'history' and '{}' not in feature
            and exists (from {{ ref('datasets') }} where dataset = '{{ dataset }}')
        union all
        select feature, formula, if(kind = 'scaled', 1, 2), 0
        from {{ ref('feature_catalog') }}
        where dataset = '{{ dataset }}' and base_feature is not null and kind <> 'peer'
        order by stage, line, feature
    {% endset %}
    {{ return(rows_of(query)) }}
{% endmacro %}
