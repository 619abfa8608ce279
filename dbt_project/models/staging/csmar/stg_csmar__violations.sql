with type_names as (
    select list({ 'code': fraud_type, 'name': label_zh }) as known
    from {{ ref('fraud_types') }}
),

cells as (
    select
        case_id,
        firm_id,
        origins,
        coalesce(declared_on, disposed_on) as revealed_on,
        coalesce(is_violated, true) as is_violated,
        {{ cell_groups('coalesce(upper(type_cell), type_names)') }} as type_groups,
        -- Excel takes 2014,2015 for a number and saves it as 20,142,015.
        if(year_cell ~ '\d{1,3}(,\d{3})+', replace(year_cell, ',', ''), year_cell) as mended_years,
        {{ cell_groups('mended_years') }} as year_groups
    from {{ source('raw', 'csmar_violations') }}
),

paired as (
    select
        * exclude (type_groups, year_groups),
        len(type_groups) != len(year_groups) as has_uneven_groups,
        unnest(
            if(has_uneven_groups, [array_to_string(type_groups, ',')], type_groups)
        ) as type_text,
        unnest(
            if(has_uneven_groups, [array_to_string(year_groups, ',')], year_groups)
        ) as year_text
    from cells
),

listed as (
    select
        paired.*,
        regexp_extract_all(paired.type_text, 'P\d{4}') as codes,
        -- A name is known without its bracket: 虚假记载(误导性陈述).
        regexp_split_to_array(
            regexp_replace(paired.type_text, '[(（].*?[)）]', '', 'g'), '[,，、\s]+'
        ) as type_words,
        [
            entry['code'] for entry in type_names.known
            if list_contains(type_words, regexp_replace(entry['name'], '[(（].*', ''))
        ] as named_codes,
        -- A year, or a span such as 2014-2016.
        [
            generate_series(cast(left(span, 4) as integer), cast(right(span, 4) as integer))
            for span in regexp_extract_all(
                paired.year_text, '(19|20)\d\d(年?\s*[-－—–~～至到]\s*(19|20)\d\d)?'
            )
        ] as spans
    from paired
    cross join type_names
),

by_type as (
    select
        *,
        len(codes || named_codes) = 0 as is_untyped,
        unnest(if(is_untyped, ['P2599'], codes || named_codes)) as fraud_type
    from listed
)

select
    case_id,
    firm_id,
    fraud_type,
    revealed_on,
    is_untyped,
    has_uneven_groups,
    year_text,
    origins,
    -- Fictitious profit or assets can only be in the company's own accounts.
    is_violated or fraud_type in ('P2501', 'P2502') as is_company_conduct,
    cast(unnest(if(len(flatten(spans)) = 0, [null], flatten(spans))) as integer) as fiscal_year
from by_type
