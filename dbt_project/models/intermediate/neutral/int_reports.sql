with industries as (
    select * rename (is_financial as is_finance) from {{ ref('industries') }}
),

tipdm as (
    select
        'tipdm' as dataset,
        firm_id,
        reports.fiscal_year,
        reports.report_assets as total_assets,
        reports.has_flag,
        reports.flag,
        firms.industry_name
    from {{ ref('stg_tipdm__reports') }} as reports
    left join {{ source('raw', 'tipdm_industries') }} as firms using (firm_id)
),

panel as (
    select
        'panel' as dataset,
        firm_id,
        fiscal_year,
        firm_name,
        industry as industry_name,
        industry_detail,
        report_assets as total_assets,
        filed_on,
        has_flag,
        flag,
        revealed_on as flag_revealed_on,
        case_id as flag_case_id
    from {{ ref('stg_panel__reports') }}
),

reports as (
    select * from {{ ref('int_csmar_reports') }}
    union all by name
    select * from {{ ref('int_tej_reports') }}
    union all by name
    select * from tipdm
    union all by name
    select * from panel
),

coded as (
    select
        *,
        case dataset when 'tej' then 'tse' when 'panel' then null else 'csrc' end as scheme,
        if(dataset = 'csmar', left(industry_code, 1), industry_code) as section_code,
        try_cast(industry_code[2:3] as integer) as division
    from reports
),

classified as (
    select
        coded.*,
        -- Until 2012 the letters meant other sections (I was finance, J property) and had their
        -- own divisions, which tell the two schemes apart.
        if(
            coded.classified_in < 2012
            and coded.division not between by_code.first_division and by_code.last_division,
            by_code.meant_until_2012,
            null
        ) as moved_to,
        coalesce(moved_to, coded.section_code, by_name.industry, coded.industry_name) as industry
    from coded
    left join industries as by_code
        on coded.scheme = by_code.scheme and coded.section_code = by_code.industry
    left join industries as by_name
        on coded.scheme = by_name.scheme and coded.industry_name = by_name.label_zh
)

select
    classified.dataset,
    classified.firm_id,
    cast(classified.fiscal_year as integer) as fiscal_year,
    -- The table that gives names may have been downloaded before the latest reports.
    last_value(classified.firm_name ignore nulls) over (
        partition by classified.dataset, classified.firm_id order by classified.fiscal_year
    ) as firm_name,
    classified.industry,
    coalesce(classified.industry_detail, classified.industry_code) as industry_detail,
    classified.total_assets,
    classified.filed_on,
    coalesce(classified.has_flag, false) as has_flag,
    classified.flag,
    classified.flag_revealed_on,
    classified.flag_case_id,
    coalesce(
        sections.is_finance,
        regexp_matches(
            classified.industry, '^J(6[6-9])?$|金融|[银銀]行|保[险險]|(?i)^(financ|bank|insurance)'
        ),
        false
    ) as is_financial,
    coalesce(classified.fiscal_year < year(classified.listed_on), false) as is_before_listing,
    coalesce(classified.is_b_share, false) as is_b_share,
    case
        when is_b_share and not {{ setting('sample.keep_b_shares') }} then 'B share'
        when is_financial and not {{ setting('sample.keep_financial') }} then 'financial firm'
        when is_before_listing and not {{ setting('sample.keep_before_listing') }}
            then 'before listing'
    end as excluded_as
from classified
left join industries as sections using (scheme, industry)
