unit_tests:
  - name: a_small_industry_is_compared_within_its_section
    model: esg_peers
    given:
      - input: ref('firm_years')
        format: sql
        rows: |
          select 'csmar' as dataset, n::text as firm_id, 2020 as fiscal_year, 'C' as industry,
              if(n <= 10, 'C27', 'C15') as industry_detail
          from range(1, 13) as firms (n)
      - input: ref('int_esg_scores')
        format: sql
        rows: |
          select n::text as firm_id, 2020 as fiscal_year, if(n <= 11, least(n, 9), null) as esg_e,
              null as esg_s, null as esg_g, null as esg_total
          from range(1, 13) as firms (n)
    expect:
      format: csv
      rows: |
        firm_id,pillar,peer_group,best,worst,rank,n_peers
        1,E,C27,9,1,10,10
        2,E,C27,9,1,9,10
        3,E,C27,9,1,8,10
        4,E,C27,9,1,7,10
        5,E,C27,9,1,6,10
        6,E,C27,9,1,5,10
        7,E,C27,9,1,4,10
        8,E,C27,9,1,3,10
        9,E,C27,9,1,1,10
        10,E,C27,9,1,1,10
        11,E,C,9,1,1,11
