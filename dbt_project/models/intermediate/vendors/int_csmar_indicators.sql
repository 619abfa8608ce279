with governance as (
    select
        firm_id,
        fiscal_year,
        held_by_board as directors_holding,
        held_by_supervisors as supervisors_holding,
        case chair_manager_code when '1' then true when '2' then false end as chair_is_manager,
        coalesce(
            list_contains(regexp_extract_all(equity_nature_id, '\d+'), '1'),
            regexp_matches(equity_nature, '(^|[^非])国[企有]|央企')
        ) as state_owned
    from {{ ref('stg_csmar__governance') }}
),

audits as (
    select * from {{ ref('stg_csmar__audit') }}
),

audit_flags as (
    select
        audits.firm_id,
        audits.fiscal_year,
        audits.is_modified as modified_opinion,
        audits.auditor != last_year.auditor as auditor_changed,
        regexp_matches(audits.auditor, '普华永道|德勤|安永|毕马威') as big_four_auditor
    from audits
    left join audits as last_year
        on audits.firm_id = last_year.firm_id and audits.fiscal_year = last_year.fiscal_year + 1
)

select
    firm_id,
    fiscal_year,
    cast(columns(* exclude (firm_id, fiscal_year)) as double)
from governance
full join audit_flags using (firm_id, fiscal_year)
full join {{ ref('int_esg_scores') }} using (firm_id, fiscal_year)
