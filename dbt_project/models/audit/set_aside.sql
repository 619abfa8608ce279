with violations as (
    select
        origins,
        count(fiscal_year) as n_years,
        bool_or(fiscal_year is null) as lacks_a_year,
        bool_or(has_uneven_groups) as has_uneven_groups,
        bool_or(is_untyped) as is_untyped,
        min(year_text) filter (fiscal_year is null) as unread_year
    from {{ ref('stg_csmar__violations') }}
    group by origins
),

violation_findings as (
    select
        origins,
        if(n_years = 0, null, 'ViolationYear') as column_name,
        nullif(unread_year, '') as value,
        'violation without a year' as reason,
        'A year is never guessed, so these types give no label.' as detail
    from violations
    where lacks_a_year
    union all by name
    select
        origins,
        'ViolationYear' as column_name,
        'uneven groups of types and years' as reason,
        'The groups cannot be paired, so every type is applied to every year.' as detail
    from violations
    where has_uneven_groups and n_years > 0
    union all by name
    select
        origins,
        'ViolationTypeID' as column_name,
        'violation without a known type' as reason,
        'It is taken as P2599, other.' as detail
    from violations
    where is_untyped and n_years > 0
),

left_out_fields as (
    select * from {{ ref('int_fields') }}
    where reason is not null
),

findings as (
    select * from {{ ref('int_unused_rows') }}
    union all by name
    select
        'csmar' as dataset,
        'csmar_violations' as raw_table,
        *
    from violation_findings
    union all by name
    select
        'csmar' as dataset,
        'csmar_audit' as raw_table,
        audits.origins,
        'Audittyp' as column_name,
        audits.opinion as value,
        'unknown wording of an audit opinion' as reason
    from {{ ref('stg_csmar__audit') }} as audits
    where audits.opinion is not null and audits.is_modified is null
    union all by name
    select
        'tipdm' as dataset,
        'tipdm_reports' as raw_table,
        origins,
        'EBIT … AR_TURNOVER' as column_name,
        'ratios that do not reconcile with their row' as reason
    from {{ ref('stg_tipdm__reports') }}
    where
        has_derived
        and reconciles is not true
        and not exists (select 1 from left_out_fields)
),

by_line as (
    select
        * exclude (origins),
        unnest(origins) as origin
    from findings
),

by_column as (
    select distinct
        raw_table,
        left_out_fields.dataset,
        files.file,
        left_out_fields.code as column_name,
        left_out_fields.reason,
        left_out_fields.detail
    from left_out_fields
    inner join {{ source('raw', 'files') }} as files using (raw_table)
)

select * from {{ source('raw', 'set_aside') }}
union all by name
select
    * exclude (origin),
    struct_extract(origin, 'file') as file,
    struct_extract(origin, 'line') as line
from by_line
union all by name
select * from by_column
