models:
  - name: int_rules
    description: One row per dataset with the settings that shape its marts.
    columns:
      - &dataset {name: dataset, description: "csmar, tej, tipdm or panel."}
      - {name: lag, description: Years from the features to the label.}
      - {name: coverage_first, description: "The first year of the coverage setting, if it is set."}
      - {name: coverage_last, description: "The last year of the coverage setting, if it is set."}
      - {name: label_delay_years, description: Years until an undated case counts as revealed.}
      - {name: preset_types, description: The CSMAR codes of the chosen preset.}
      - {name: chosen_types, description: The JSON list of types that replaces the preset.}
      - {name: controls, description: Controls matched with each fraud firm.}
      - {name: asset_tolerance, description: "The largest gap in assets, as a share of the fraud firm's."}
      - {name: is_invented, description: Whether the data is invented.}
      - {name: mart_settings, description: "All the settings that shape the marts, as JSON."}

  - name: int_dated_reports
    description: One row per annual report, kept or not, with the day on which it became known.
    columns:
      - *dataset
      - &firm_id {name: firm_id, description: "The firm's code, as text."}
      - {name: fiscal_year, description: The year that the report covers.}
      - {name: firm_name, description: The firm's name.}
      - {name: industry, description: The broad section.}
      - {name: industry_detail, description: The detailed industry.}
      - {name: total_assets, description: Total assets at the year end.}
      - {name: has_flag, description: Whether the source has a label column.}
      - {name: flag, description: The value of that column. Null if blank.}
      - {name: excluded_as, description: Why the sample leaves the report out. Null if it is kept.}
      - {name: known_on, description: "The filing date, else 30 April of the next year."}

  - name: int_violations
    description: >
      Every case and raised flag, dated and judged. Announcements that name no year are here too:
      they are enforcement history, but never a label.
    columns:
      - *dataset
      - {name: case_id, description: "The source's id, else the firm with the date or last year."}
      - *firm_id
      - {name: fiscal_year, description: "The year of the conduct, if it is given."}
      - {name: fraud_type, description: "A CSMAR code or a case list's name. Null if untyped."}
      - {name: revealed_on, description: "The announcement, or the assumed date."}
      - {name: is_dated, description: False where revealed_on is assumed.}
      - {name: is_company_conduct, description: False where only the firm's people were sanctioned.}
      - {name: is_counted, description: Whether the settings count it as fraud.}

  - name: int_label_years
    description: >
      One row per year that may be a target: from the first year with reports to the newest, within
      the coverage setting. Each date depends only on what was public by then.
    columns:
      - *dataset
      - {name: fiscal_year, description: The target year.}
      - {name: reported_on, description: When the first report for this year or a later one was known.}
      - {name: covered_on, description: When the announced cases first spanned the year. Null if never.}

  - name: int_formula_features
    description: The seed's features whose inputs a dataset has, and those its templates make.

  - name: int_industry_features
    description: An indicator for each industry section of a dataset, up to forty.
