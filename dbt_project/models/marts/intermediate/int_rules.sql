{{ config(schema='intermediate') }}

with

settings as (
    select
        settings::json as chosen,
        is_invented
    from {{ source('raw', 'settings') }}
),

presets as (
    select * from {{ ref('label_presets') }}
),

sections as (
    select
        settings.*,
        datasets.dataset,
        json_extract(settings.chosen, datasets.dataset) as section
    from settings
    cross join (values ('csmar'), ('tej'), ('tipdm'), ('panel')) as datasets (dataset)
)

select
    sections.dataset,
    (sections.section ->> 'lag')::integer as lag,
    (sections.section ->> '$.coverage[0]')::integer as coverage_first,
    (sections.section ->> '$.coverage[1]')::integer as coverage_last,
    (sections.section ->> 'label_delay_years')::integer as label_delay_years,
    string_split(presets.fraud_types, ' ') as preset_types,
    -- JSON, because DuckDB 1.0 cannot read back a column of empty lists.
    (sections.chosen ->> '$.labels.fraud_types') as chosen_types,
    (sections.chosen ->> '$.matching.controls')::integer as controls,
    (sections.chosen ->> '$.matching.asset_tolerance')::double as asset_tolerance,
    sections.is_invented,
    sections.chosen::varchar as mart_settings
from sections
inner join presets on presets.preset = (sections.chosen ->> '$.labels.preset')
