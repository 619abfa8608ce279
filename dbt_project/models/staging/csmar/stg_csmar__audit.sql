select
    firm_id,
    year(period_end) as fiscal_year,
    opinion,
    origins,
    case
        when regexp_full_match(opinion, '\s*(不[带含].*的|标准的?)*(无保留|标准)(审计)?(意见|报告)?\s*')
            then false
        when regexp_matches(opinion, '非标|保留|否定|无法|拒绝|事项|说明|不确定') then true
    end as is_modified,
    -- A firm that changes its legal form is still the same auditor.
    nullif(
        regexp_replace(
            auditor, '[(（].*?[)）]|特殊普通合伙|会计师事务所|有限(责任)?(公司)?|[\s　]', '', 'g'
        ),
        ''
    ) as auditor
{{ in_whole_units(measures_of('csmar_audit')) }}
from {{ source('raw', 'csmar_audit') }}
where {{ is_year_end('period_end') }}
