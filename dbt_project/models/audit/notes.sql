with fields as (
    select * from {{ ref('int_fields') }}
),

reports as (
    select * from {{ ref('int_reports') }}
),

findings as (
    select * from {{ ref('set_aside') }}
),

notes as (
    select
        dataset,
        format(
            'The {} is set aside ({} derived columns). {} '
            || 'Ratios are computed from the statement items instead.',
            reason, count(*), detail
        ) as note
    from fields
    where reason is not null
    group by dataset, reason, detail

    union all
    select
        dataset,
        concat_ws(' ', format('{:,} row(s) in audit.set_aside: {}.', count(*), reason), detail)
            as note
    from findings
    where
        reason in (
            'violation without a year',
            'violation without a known type',
            'ratios that do not reconcile with their row'
        )
    group by dataset, reason, detail

    union all
    select
        dataset,
        format(
            '{:,} of {:,} reports have no industry, so financial firms among them are kept. '
            || 'Add the table that gives each firm its industry.',
            count(*) - count(industry), count(*)
        ) as note
    from reports
    where dataset != 'panel'
    group by dataset
    having count(industry) < count(*)

    union all
    select
        dataset,
        format(
            '{:,} firm(s) of the case lists, such as {}, have no report, so their cases label '
            || 'nothing. Check their ids and the dataset column.',
            count(distinct firm_id), min(firm_id)
        ) as note
    from {{ source('raw', 'cases') }}
    anti join reports using (dataset, firm_id)
    group by dataset
    union all
    select
        dataset,
        'There are no fraud labels, so is_fraud is missing in every row. '
        || if(dataset = 'csmar', 'Download STK_Violation_Main', 'Add a column of flags')
        || ', or add a case list.' as note
    from {{ ref('datasets') }}
    where coverage_first is null
)

select * from notes
order by dataset, note
