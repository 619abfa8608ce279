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
