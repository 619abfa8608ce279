models:
  - name: int_reports
    description: One row per annual report of every dataset, before any exclusion.
    data_tests:
      - unique_key: {arguments: {columns: [dataset, firm_id, fiscal_year]}}
    columns:
      - &dataset {name: dataset, description: "`csmar`, `tej`, `tipdm` or `panel`."}
      - &firm_id {name: firm_id, description: "The firm's code, as text."}
      - &fiscal_year {name: fiscal_year, description: The year that the figures cover.}
      - {name: firm_name, description: The firm's short name.}
      - {name: industry, description: "The broad section: a CSRC letter, a TSE code or your text."}
      - {name: industry_detail, description: "The finer industry, such as C27."}
      - {name: total_assets, description: Total assets in whole currency units.}
      - {name: filed_on, description: "The filing date, where the extracts have it."}
      - {name: has_flag, description: Whether the report's own table has a label column.}
      - {name: flag, description: That label. Null where it is blank.}
      - {name: flag_revealed_on, description: The day on which the flagged fraud was announced.}
      - {name: flag_case_id, description: The case that the flag belongs to.}
      - {name: is_financial, description: Whether the firm was in the finance industry.}
      - {name: is_before_listing, description: Whether the year ended before the firm was listed.}
      - {name: is_b_share, description: Whether this is the B code of a firm with an A code.}
      - {name: excluded_as, description: Why the marts leave the report out. Null if they keep it.}

  - name: int_cases
    description: >
      One row per case, firm, year, type and whether it is the company's conduct, from CSMAR's
      violations and the case lists.
    columns:
      - *dataset
      - {name: case_id, description: The case. Null where a case list names none.}
      - *firm_id
      - {name: fiscal_year, description: The year of the conduct. Null where none is given.}
      - {name: fraud_type, description: The type of violation. Null for an untyped fraud.}
      - {name: revealed_on, description: The first announcement. Null where none is dated.}
      - {name: is_company_conduct, description: False where only people were sanctioned.}

  - name: int_fields
    description: Every measure that was downloaded or computed from text, used or not.
    data_tests:
      - unique_key: {arguments: {columns: [dataset, feature]}}
    columns:
      - *dataset
      - {name: raw_table, description: "The raw table that holds it, or `computed`."}
      - &feature {name: feature, description: The measure's column name.}
      - {name: code, description: Its header in the download.}
      - &kind {name: kind, description: "`amount`, `ratio`, `count` or `flag`."}
      - &category {name: category, description: Its feature category.}
      - &label_en {name: label_en, description: Its label in English.}
      - &label_zh {name: label_zh, description: Its label in Chinese.}
      - &definition {name: definition, description: What it measures.}
      - {name: reason, description: Why it is set aside. Null if it is used.}
      - {name: detail, description: The evidence for that reason.}

  - name: int_input_catalog
    description: The measure columns of each `int_inputs_<dataset>`.
    columns: [*dataset, *feature, *kind, *category, *label_en, *label_zh, *definition]

  - name: int_inputs_csmar
    description: Every usable measure of each CSMAR report, ESG ratings included.
    columns: [*firm_id, *fiscal_year]
  - name: int_inputs_tej
    description: Every usable measure of each TEJ report.
    columns: [*firm_id, *fiscal_year]
  - name: int_inputs_tipdm
    description: Every usable measure of each TipDM report.
    columns: [*firm_id, *fiscal_year]
  - name: int_inputs_panel
    description: Every usable measure of each row of the panel.
    columns: [*firm_id, *fiscal_year]

  - name: int_esg_scores
    description: >
      ESG ratings of CSMAR firms, one row per firm and year. Where a pillar has no scores at all,
      its grade (C = 1 to AAA = 9) takes their place.
    columns:
      - *firm_id
      - *fiscal_year
      - {name: esg_e, description: The environmental rating.}
      - {name: esg_s, description: The social rating.}
      - {name: esg_g, description: The governance rating.}
      - {name: esg_total, description: The overall rating.}
      - {name: esg_e_grade, description: "The environmental grade, where esg_e is a score."}
      - {name: esg_s_grade, description: "The social grade, where esg_s is a score."}
      - {name: esg_g_grade, description: "The governance grade, where esg_g is a score."}
      - {name: esg_grade, description: "The overall grade, where esg_total is a score."}

  - name: int_esg_events
    description: The user's ESG events of CSMAR firms.
    columns:
      - *firm_id
      - *fiscal_year
      - {name: pillar, description: "E, S or G."}
      - {name: item, description: What the event concerns.}
      - {name: note, description: What happened.}
