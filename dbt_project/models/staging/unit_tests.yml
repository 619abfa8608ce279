unit_tests:
  - name: violation_cells_open_in_both_layouts
    model: stg_csmar__violations
    given:
      - input: ref('fraud_types')
        format: sql
        rows: select 'P2503' as fraud_type, '虚假记载(误导性陈述)' as label_zh
      - input: source('raw', 'csmar_violations')
        format: sql
        rows: |
          select *, '1' as firm_id, null::date as declared_on, null::date as disposed_on, 0 as origins
          from (values
            ('listed', 'P2501,P2503', null, '2014,2015', true),
            ('grouped', 'P2501、P2503；P2505;', null, '2014;2015；', true),
            ('uneven', 'P2501;P2505;P2510', null, '2014;N/A', true),
            ('gap', 'P2501;P2505', null, 'N/A;2015', true),
            ('people', 'p2502,P2511', null, '2014', false),
            ('named', null, '虚假记载（误导性陈述）', '2014-2016', null),
            ('resaved', null, null, '20,142,015', true)
          ) as cells (case_id, type_cell, type_names, year_cell, is_violated)
    expect:
      format: csv
      rows: |
        case_id,fraud_type,fiscal_year,is_company_conduct,has_uneven_groups
        listed,P2501,2014,true,false
        listed,P2501,2015,true,false
        listed,P2503,2014,true,false
        listed,P2503,2015,true,false
        grouped,P2501,2014,true,false
        grouped,P2503,2014,true,false
        grouped,P2505,2015,true,false
        uneven,P2501,2014,true,true
        uneven,P2505,2014,true,true
        uneven,P2510,2014,true,true
        gap,P2501,,true,false
        gap,P2505,2015,true,false
        people,P2502,2014,true,false
        people,P2511,2014,false,false
        named,P2503,2014,true,false
        named,P2503,2015,true,false
        named,P2503,2016,true,false
        resaved,P2599,2014,true,false
        resaved,P2599,2015,true,false

  - name: ratios_are_quarter_means_or_year_ends
    model: stg_csmar__ratios
    overrides:
      macros:
        averaged_ratios: [f010101a]
        measures_of: [{feature: f010101a, scale: 1}, {feature: f050201b, scale: 1}]
    given:
      - input: source('raw', 'csmar_ratios')
        format: sql
        rows: |
          select '1' as firm_id, null::varchar as firm_name, null::varchar as industry_code, *
          from (values
            (date '2020-01-01', 'A', 90, 90),
            (date '2020-03-31', 'A', 1, 1),
            (date '2020-06-30', 'A', null, 2),
            (date '2020-12-31', 'A', 3, 4),
            (date '2020-12-31', 'B', 90, 90),
            (date '2021-03-31', 'A', 5, 5)
          ) as quarters (period_end, report_type, f010101a, f050201b)
    expect:
      rows:
        - {fiscal_year: 2020, has_year_end: true, f010101a: 2, f050201b: 4}
        - {fiscal_year: 2021, has_year_end: null, f010101a: 5, f050201b: null}

  - name: audit_opinions_are_read_in_any_wording
    model: stg_csmar__audit
    overrides:
      macros:
        measures_of: []
    given:
      - input: source('raw', 'csmar_audit')
        format: sql
        rows: |
          select '1' as firm_id, date '2020-12-31' as period_end, '' as auditor, 0 as origins,
            unnest([
              '标准无保留意见', '无保留意见', '不带强调事项段的无保留意见', '无保留意见加事项段',
              '非标准无保留意见', '保留意见', '无法发表意见', '否定意见', '未经审计'
            ]) as opinion
    expect:
      format: csv
      rows: |
        opinion,is_modified
        标准无保留意见,false
        无保留意见,false
        不带强调事项段的无保留意见,false
        无保留意见加事项段,true
        非标准无保留意见,true
        保留意见,true
        无法发表意见,true
        否定意见,true
        未经审计,

  - name: auditor_changes_join_on_the_year
    model: int_csmar_indicators
    given:
      - input: ref('stg_csmar__audit')
        format: sql
        rows: |
          select '1' as firm_id, false as is_modified, *
          from (values (2017, '甲'), (2018, '甲'), (2019, '乙'), (2021, '丙')) as a (fiscal_year, auditor)
      - input: ref('stg_csmar__governance')
        format: sql
        rows: |
          select '1' as firm_id, 0 as held_by_board, 0 as held_by_supervisors, *
          from (values (2017, '1', '3,1', null), (2018, '2', '12', null), (2019, '', null, '非国有'))
            as g (fiscal_year, chair_manager_code, equity_nature_id, equity_nature)
      - input: ref('int_esg_scores')
        format: sql
        rows: select '1' as firm_id, 2017 as fiscal_year
    expect:
      format: csv
      rows: |
        fiscal_year,auditor_changed,chair_is_manager,state_owned
        2017,,1,1
        2018,0,0,0
        2019,1,,0
        2021,,,
