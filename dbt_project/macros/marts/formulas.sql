{# A formula of the catalogue as SQL: `prior.x` names a joined column, and x / 0 is null. #}
{% macro formula_sql(formula) %}
    {% set divisor = '/ ((?:abs)?\\((?:[^()]|\\([^()]*\\))*\\)|[\\w.]+)' %}
    {% set guarded = modules.re.sub(divisor, '/ nullif(\\1, 0)', formula) %}
    {{ return(modules.re.sub('\\b(prior\\d?)\\.(\\w+)', '"\\1.\\2"', guarded)) }}
{% endmacro %}


{#
    Sorts formulas, each of which may use those before it, into the ones that need only `this_year`
    and the ones that reach `across_years`. `inputs` are the names that no formula defines, and
    `lagged` those read from each earlier year.
#}
{% macro plan_formulas(rows) %}
    {% set plan = {'this_year': {}, 'across_years': {}, 'inputs': {}, 'lagged': {}} %}
    {# SQL keywords are upper case in formulas, and a bracket follows a function. #}
    {% set names = modules.re.compile('\\b(?:(prior\\d?)\\.)?([a-z_]\\w*)\\b(?![(.])') %}
    {% for row in rows %}
        {% set stage = namespace(name='this_year') %}
        {% for year, name in names.findall(row.formula) %}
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


{# The catalogue rows that the seed's template `{}_<suffix>` makes of each row of `bases`. #}
{% macro variants_of(bases, suffix) -%}
    select
        bases.dataset,
        replace(template.feature, '{}', bases.feature) as feature,
        template.kind,
        bases.category,
        bases.variants,
        replace(template.formula, '{}', bases.feature) as formula,
        {{ fill_label('template.label_en', 'bases.label_en') }} as label_en,
        replace(template.label_zh, '{}', bases.label_zh) as label_zh,
        {{ fill_label('template.definition', 'bases.label_en') }} as definition,
        bases.feature as base_feature
    from {{ bases }} as bases
    inner join {{ ref('derived_features') }} as template on template.feature = '{}_{{ suffix }}'
{%- endmacro %}


{# Inside a sentence a label loses its capital, unless it begins with an acronym. #}
{% macro fill_label(template, label) -%}
    replace({{ template }}, '{}', if(
        starts_with({{ template }}, '{}') or not regexp_matches({{ label }}, '^[A-Z][a-z]'),
        {{ label }},
        lower(left({{ label }}, 1)) || substr({{ label }}, 2)
    ))
{%- endmacro %}
