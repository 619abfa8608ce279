with downloaded as (
    select * from {{ source('raw', 'fields') }}
),

csmar_reports as (
    select * from {{ ref('int_reports') }}
    where dataset = 'csmar'
),

computed as (
    select * from {{ ref('int_csmar_indicators') }}
    semi join csmar_reports using (firm_id, fiscal_year)
),

counts as (
    unpivot (select count(columns(* exclude (firm_id, fiscal_year))) from computed)
    on columns(*) into name item value n_filled
),

added as (
    select
        'csmar' as dataset,
        'computed' as raw_table,
        item as feature,
        items.* exclude (item)
    from counts
    inner join {{ ref('items') }} as items using (item)
    where
        counts.n_filled > 0
        and item not in (
            select feature from downloaded
            where dataset = 'csmar'
        )
),

fields as (
    select * from downloaded
    union all by name
    select * from added
),

ratio_block as (
    select
        count(*) filter (reconciles) as n_agree,
        count(reconciles) as n_checked
    from {{ ref('stg_tipdm__reports') }}
)

select
    dataset,
    fields.raw_table,
    feature,
    fields.code,
    fields.kind,
    fields.category,
    fields.label_en,
    fields.label_zh,
    fields.definition,
    case
        when dataset = 'tipdm' and fields.is_derived and ratio_block.n_checked = 0
            then 'unchecked ratio block'
        when
            dataset = 'tipdm'
            and fields.is_derived
            and ratio_block.n_agree < ratio_block.n_checked / 2
            then 'misaligned ratio block'
        when copies.feature is not null then 'all but the label itself'
    end as reason,
    case reason
        when 'unchecked ratio block'
            then
                'They cannot be matched to their rows without GROSS_PROFIT, REVENUE and COGS'
        when 'misaligned ratio block'
            then format(
                'They sit on the wrong firms: GROSS_PROFIT, WORK_CAPITAL or CURRENT_RATIO '
                || 'follows from its own row''s statements in only {:,} of {:,} rows',
                ratio_block.n_agree,
                ratio_block.n_checked
            )
        when 'all but the label itself'
            then 'It picks out the frauds almost without error, so it was probably made from them'
    end as detail
from fields
cross join ratio_block
left join {{ ref('int_label_copies') }} as copies using (dataset, feature)
