unit_tests:
  - name: the_closer_set_wins_and_no_control_is_reused
    description: >
      Both near and far want c1 and c2. Far then takes the next two, one of them at exactly 40%.
      Lone has one control in range, so it has no set. Rare has no peers but its section.
    model: matched_pairs
    given:
      - {input: ref('int_rules'), rows: [{dataset: tej, controls: 2, asset_tolerance: 0.4}]}
      - input: ref('int_label_years')
        rows: [{dataset: tej, fiscal_year: 2010}, {dataset: tej, fiscal_year: 2011}]
      - input: ref('labels')
        format: csv
        rows: |
          dataset,firm_id,fiscal_year
          tej,near,2010
          tej,near,2011
          tej,far,2010
          tej,lone,2010
          tej,rare,2010
          tej,later,2011
      - input: ref('int_dated_reports')
        format: csv
        rows: |
          dataset,firm_id,fiscal_year,industry,industry_detail,total_assets,has_flag
          tej,near,2010,C,C27,104,false
          tej,far,2010,C,C27,100,false
          tej,later,2010,C,C27,104,false
          tej,c1,2010,C,C27,103,false
          tej,c2,2010,C,C27,105,false
          tej,c3,2010,C,C27,110,false
          tej,c4,2010,C,C27,60,false
          tej,other_detail,2010,C,C39,100,false
          tej,other_year,2011,C,C27,100,false
          tej,lone,2010,C,C27,1000,false
          tej,c5,2010,C,C27,1000,false
          tej,c6,2010,C,C27,1401,false
          tej,rare,2010,C,C15,1200,false
          tej,other_section,2010,I,I65,1200,false
    expect:
      format: csv
      rows: |
        pair_id,firm_id,event_year,is_fraud
        1,far,2010,true
        1,c3,2010,false
        1,c4,2010,false
        2,near,2010,true
        2,c1,2010,false
        2,c2,2010,false
        3,rare,2010,true
        3,c5,2010,false
        3,c6,2010,false
