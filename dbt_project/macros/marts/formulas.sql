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


{# A name in a formula, such as `prior.x`. Keywords are capitals, and functions have a bracket. #}
{% macro name_pattern() %}
    {{ return('\\b(?:(prior\\d?)\\.)?([a-z_]\\w*)\\b(?![(.])') }}
{% endmacro %}


{# A formula of the catalogue as SQL, in which x / 0 is null. #}
{% macro formula_sql(formula) %}
    {% set divisor = '/ ((?:abs)?\\((?:[^()]|\\([^()]*\\))*\\)|[\\w.]+)' %}
    {% set guarded = modules.re.sub(divisor, '/ nullif(\\1, 0)', formula) %}
    {{ return(modules.re.sub(name_pattern(), '"\\g<0>"', guarded)) }}
{% endmacro %}


{#
    Sorts formulas, each of which may use those before it, into the ones that need only `this_year`
    and the ones that reach `across_years`. `inputs` are the names that no formula defines, and
    `lagged` those read from each earlier year.
#}
{% macro plan_formulas(rows) %}
    {% set plan = {'this_year': {}, 'across_years': {}, 'inputs': {}, 'lagged': {}} %}
    {% for row in rows %}
        {% set stage = namespace(name='this_year') %}
        {% for year, name in modules.re.findall(name_pattern(), row.formula) %}
            {% if year %}
                {% do plan.lagged.setdefault(year, {}).update({name: true}) %}
            {% endif %}
            {% if year or name in plan.across_years %}
                {% set stage.name = 'across_years' %}
            {% endif %}
            {% if name not in plan.this_year and name not in plan.across_years %}
                {% do plan.inputs.update({name: true}) %}
            {% endif %}
        {% endfor %}
        {% do plan[stage.name].update({row.feature: formula_sql(row.formula)}) %}
    {% endfor %}
    {{ return(plan) }}
{% endmacro %}


{% macro formula_columns(formulas) %}
    {%- for feature, formula in formulas.items() %},
        ({{ formula }})::double as "{{ feature }}"
    {%- endfor %}
{% endmacro %}


{# Adds each `lagged` name from `prior`, `prior2`, ..., where that report had been filed. #}
{% macro join_earlier_years(relation, lagged) %}
    {%- for year, names in lagged.items() %}
        left join (
            select
                firm_id, fiscal_year, known_on
                {%- for name in names %}, "{{ name }}" as "{{ year }}.{{ name }}"{% endfor %}
            from {{ relation }}
        ) as {{ year }}
            on {{ relation }}.firm_id = {{ year }}.firm_id
                and {{ relation }}.fiscal_year = {{ year }}.fiscal_year + {{ year[5:] or 1 }}
                and {{ relation }}.known_on >= {{ year }}.known_on
    {%- endfor %}
{% endmacro %}
