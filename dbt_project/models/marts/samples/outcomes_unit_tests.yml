unit_tests:
  - name: lags_join_on_the_year_across_gaps
    model: outcomes
    given:
      - {input: ref('int_rules'), rows: [{dataset: csmar, lag: 1}]}
      - input: ref('firm_years')
        format: csv
        rows: &reports |
          dataset,firm_id,fiscal_year,known_on
          csmar,gap,2010,2011-04-30
          csmar,gap,2012,2013-04-30
          csmar,gap,2013,2014-09-01
          csmar,gone,2010,2011-04-30
          csmar,gone,2012,2013-04-30
      - {input: ref('int_dated_reports'), format: csv, rows: *reports}
      - input: ref('int_label_years')
        format: csv
        rows: |
          dataset,fiscal_year,reported_on,covered_on
          csmar,2011,2012-03-01,2011-01-01
          csmar,2013,2014-03-01,2013-01-01
      - input: ref('labels')
        rows: [{dataset: csmar, firm_id: gone, fiscal_year: 2011, revealed_on: 2015-01-01}]
    expect:
      format: csv
      rows: |
        firm_id,feature_year,target_year,is_fraud,observable_on,earlier_fraud_on
        gap,2010,2011,,,
        gap,2012,2013,false,2014-09-01,
        gap,2013,2014,,,
        gone,2010,2011,true,2015-01-01,
        gone,2012,2013,,,2015-01-01

  - name: a_flag_covers_its_own_year_and_a_blank_does_not
    model: outcomes
    given:
      - {input: ref('int_rules'), rows: [{dataset: panel, lag: 0}]}
      - input: ref('firm_years')
        format: csv
        rows: |
          dataset,firm_id,fiscal_year
          panel,clean,2010
          panel,blank,2010
          panel,unflagged,2010
      - input: ref('int_dated_reports')
        format: csv
        rows: |
          dataset,firm_id,fiscal_year,known_on,has_flag,flag
          panel,clean,2010,2011-03-01,true,false
          panel,blank,2010,2011-03-01,true,
          panel,unflagged,2010,2011-03-01,false,
      - input: ref('int_label_years')
        rows: [{dataset: panel, fiscal_year: 2010, reported_on: 2011-03-01}]
      - {input: ref('labels'), rows: []}
    expect:
      format: csv
      rows: |
        firm_id,is_fraud,observable_on
        clean,false,2011-04-30
        blank,,
        unflagged,,
