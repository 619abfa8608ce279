{{ config(materialized='ephemeral') }}

with

industries as (
    select * from {{ ref('industries') }}
),

arrivals as (
    select
        dataset,
        industry,
        known_on,
        count(*) as n_reports
    from {{ ref('firm_years') }}
    where industry is not null
    group by dataset, industry, known_on
    qualify known_on = min(known_on) over (partition by dataset, industry)
),

-- A panel may have hundreds. Taking the first to appear keeps later rows out of the choice.
sections as (
    select
        dataset,
        industry,
        if(
            regexp_full_match(industry, '[A-Z0-9]+'),
            lower(industry),
            ltrim(regexp_replace(lower(industry), '[^a-z0-9]+', '_', 'g') || '_', '_')
            || left(md5(industry), 6)
        ) as slug
    from arrivals
    qualify row_number() over (
        partition by dataset order by known_on asc, n_reports desc, industry asc
    ) <= 40
),

labelled as (
    select
        sections.*,
        coalesce(industries.label_en, sections.industry) as label_en,
        coalesce(industries.label_zh, sections.industry) as label_zh
    from sections
    left join industries
        on
            sections.industry = industries.industry
            and industries.scheme = case
                when sections.dataset = 'tej' then 'tse'
                when sections.dataset <> 'panel' then 'csrc'
            end
)

select
    labelled.dataset,
    pattern.kind,
    pattern.category,
    replace(pattern.feature, '{}', labelled.slug) as feature,
    replace(
        pattern.formula, '{}', '''' || replace(labelled.industry, '''', '''''') || ''''
    ) as formula,
    replace(pattern.label_en, '{}', labelled.label_en) as label_en,
    replace(pattern.label_zh, '{}', labelled.label_zh) as label_zh,
    replace(pattern.definition, '{}', labelled.industry) as definition
from labelled
inner join {{ ref('derived_features') }} as pattern on pattern.kind = 'industry'
