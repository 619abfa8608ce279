{% set pillars = {
    'esg_e': 'esg_e_grade', 'esg_s': 'esg_s_grade', 'esg_g': 'esg_g_grade', 'esg_total': 'esg_grade'
} %}

-- Scores and grades are on different scales, so a column never mixes them.
select
    ratings.firm_id,
    {%- for score, grade in pillars.items() %}
        if(count(ratings.{{ score }}) over () > 0, ratings.{{ score }}, ratings.{{ grade }})
            as {{ score }},
        if(count(ratings.{{ score }}) over () > 0, ratings.{{ grade }}, null) as {{ grade }},
    {%- endfor %}
    ratings.fiscal_year
from {{ source('raw', 'esg_scores') }} as ratings
