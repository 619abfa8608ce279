unit_tests:
  - name: undated_cases_are_revealed_after_their_last_year
    model: int_violations
    given:
      - input: ref('int_rules')
        rows:
          - {dataset: panel, label_delay_years: 2}
          - {dataset: tipdm, label_delay_years: 1}
      - {input: ref('int_cases'), rows: []}
      - input: ref('int_reports')
        format: csv
        rows: |
          dataset,firm_id,fiscal_year,flag,flag_case_id,flag_revealed_on
          panel,runs,2010,true,,
          panel,runs,2011,true,,
          panel,runs,2012,false,,
          panel,runs,2013,true,,
          panel,one_id,2010,true,7,
          panel,one_id,2013,true,7,
          panel,dated,2010,true,,2011-08-01
          tipdm,yearly,1,true,,
          tipdm,yearly,2,true,,
    expect:
      format: csv
      rows: |
        firm_id,fiscal_year,revealed_on,is_dated,is_counted
        runs,2010,2014-04-30,false,true
        runs,2011,2014-04-30,false,true
        runs,2013,2016-04-30,false,true
        one_id,2010,2016-04-30,false,true
        one_id,2013,2016-04-30,false,true
        dated,2010,2011-08-01,true,true
        yearly,1,0003-04-30,false,true
        yearly,2,0004-04-30,false,true

  - name: a_preset_chooses_among_csmar_codes
    model: int_violations
    given:
      - input: ref('int_rules')
        rows: [{dataset: csmar, preset_types: "[P2501, P2503]"}]
      - &no_flags {input: ref('int_reports'), rows: []}
      - &cases
        input: ref('int_cases')
        format: csv
        rows: |
          dataset,case_id,firm_id,fiscal_year,fraud_type,revealed_on,is_company_conduct
          csmar,profit,a,2010,P2501,2012-01-01,true
          csmar,late,a,2010,P2504,2012-01-01,true
          csmar,officers,a,2010,P2503,2012-01-01,false
          csmar,named,a,2010,bribery,2012-01-01,true
          csmar,untyped,a,2010,,2012-01-01,true
    expect:
      format: csv
      rows: |
        case_id,is_counted
        profit,true
        late,false
        officers,false
        named,true
        untyped,true

  - name: a_list_of_codes_replaces_the_preset_and_spares_other_names
    model: int_violations
    given:
      - input: ref('int_rules')
        rows: [{dataset: csmar, preset_types: "[P2501]", chosen_types: '["P2503", "P2504"]'}]
      - *no_flags
      - *cases
    expect:
      format: csv
      rows: |
        case_id,is_counted
        profit,false
        late,true
        officers,false
        named,true
        untyped,true

  - name: a_list_of_names_leaves_codes_to_the_preset
    model: int_violations
    given:
      - input: ref('int_rules')
        rows: [{dataset: csmar, preset_types: "[P2501]", chosen_types: '["false_statements"]'}]
      - *no_flags
      - *cases
    expect:
      format: csv
      rows: |
        case_id,is_counted
        profit,true
        late,false
        officers,false
        named,false
        untyped,true

  - name: a_year_is_covered_once_announced_cases_span_it
    model: int_label_years
    given:
      - {input: ref('int_rules'), rows: [{dataset: csmar}]}
      - input: ref('int_dated_reports')
        format: csv
        rows: |
          dataset,fiscal_year,known_on
          csmar,2009,2010-04-30
          csmar,2010,2011-04-30
          csmar,2012,2013-04-30
          csmar,2016,2017-03-01
      - input: ref('int_violations')
        format: csv
        rows: |
          dataset,fiscal_year,revealed_on,is_dated
          csmar,2011,2012-06-01,true
          csmar,2010,2014-09-01,true
          csmar,2015,2018-04-30,false
    expect:
      format: csv
      rows: |
        fiscal_year,reported_on,covered_on
        2009,2010-04-30,
        2010,2011-04-30,2014-09-01
        2011,2013-04-30,2012-06-01
        2012,2013-04-30,2012-06-01
        2013,2017-03-01,2014-09-01
        2014,2017-03-01,2014-09-01
        2015,2017-03-01,2018-04-30
        2016,2017-03-01,

  - name: a_label_dates_from_its_first_announcement
    model: labels
    given:
      - {input: ref('firm_years'), rows: [{dataset: csmar, firm_id: kept, fiscal_year: 2009}]}
      - input: ref('violations')
        format: csv
        rows: |
          dataset,firm_id,fiscal_year,fraud_type,revealed_on,is_counted
          csmar,kept,2010,P2503,2011-01-01,false
          csmar,kept,2010,P2503,2013-01-01,true
          csmar,kept,2010,P2503,2014-01-01,true
          csmar,bank,2010,P2503,2013-01-01,true
    expect:
      rows: [{firm_id: kept, fiscal_year: 2010, fraud_type: P2503, revealed_on: 2013-01-01}]
