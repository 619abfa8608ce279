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

reconciliation as (
    select
        count(*) filter (reconciles) as n_agree,
        count(reconciles) as n_checked
    from {{ ref('stg_tipdm__reports') }}
),

-- TipDM's derived columns are used only if they can be shown to belong to their rows.
ratio_block as (
    select
        'unchecked ratio block' as reason,
        'They cannot be matched to their rows without GROSS_PROFIT, REVENUE and COGS.' as detail
    from reconciliation
    where n_checked = 0
    union all
    select
        'misaligned ratio block' as reason,
        format(
            'They sit on the wrong firms: GROSS_PROFIT, WORK_CAPITAL or CURRENT_RATIO '
            || 'follows from its own row''s statements in {:,} of {:,} rows.',
            n_agree, n_checked
        ) as detail
    from reconciliation
    where n_agree < n_checked / 2
)

select
    fields.dataset,
    fields.raw_table,
    fields.feature,
    fields.code,
    fields.kind,
    fields.category,
    fields.label_en,
    fields.label_zh,
    fields.definition,
    ratio_block.reason,
    ratio_block.detail
from fields
left join ratio_block on fields.dataset = 'tipdm' and fields.is_derived
