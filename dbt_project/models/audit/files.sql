with unused as (
    select
        file,
        raw_table,
        count(*) as n_rows
    from (
        select
            file,
            raw_table,
            line
        from {{ ref('set_aside') }}
        where line is not null and column_name is null
        except all
        select
            file,
            raw_table,
            line
        from {{ source('raw', 'set_aside') }}
        where column_name is null
    )
    group by file, raw_table
)

-- The reader has counted the rows that it set aside. Staging's are added to them.
select
    files.* replace (
        files.rows_used - coalesce(unused.n_rows, 0) as rows_used,
        files.rows_set_aside + coalesce(unused.n_rows, 0) as rows_set_aside
    )
from {{ source('raw', 'files') }} as files
left join unused using (file, raw_table)
order by files.file
