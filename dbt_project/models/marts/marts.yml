models:
  - name: datasets
    description: One row per dataset that has reports, with what its labels can support.
    data_tests:
      - unique_key: {arguments: {columns: [dataset]}}
    columns:
      - &dataset {name: dataset, description: "csmar, tej, tipdm or panel."}
      - {name: lag, description: Years from the features to the label in the samples.}
      - {name: has_calendar, description: "False where years are masked, so dates only give an order."}
      - {name: labels_dated, description: Whether any violation has a real announcement date.}
      - {name: has_fraud_types, description: Whether any violation has a type.}
      - {name: coverage_first, description: The first fiscal year that the labels cover.}
      - {name: coverage_last, description: The last fiscal year that the labels cover.}
      - {name: label_assumption, description: How undated labels were dated. Null if none were.}
      - {name: is_invented, description: Whether the data is invented.}
      - {name: n_firms, description: Firms in the sample.}
      - {name: n_firm_years, description: Annual reports in the sample.}
      - {name: first_year, description: The first fiscal year with a report.}
      - {name: last_year, description: The last fiscal year with a report.}

  - name: firm_years
    description: One row per annual report that the sample keeps.
    data_tests:
      - unique_key: {arguments: {columns: [dataset, firm_id, fiscal_year]}}
    columns:
      - *dataset
      - &firm_id {name: firm_id, description: "The firm's code, as text."}
      - {name: fiscal_year, description: The year that the report covers.}
      - {name: firm_name, description: The firm's name.}
      - {name: industry, description: "The broad section, such as C."}
      - {name: industry_detail, description: "The detailed industry, such as C27."}
      - {name: total_assets, description: "Total assets at the year end, in whole currency units."}
      - {name: known_on, description: "The filing date, else 30 April of the next year."}

  - name: violations
    description: >
      One row per case, firm, year and type, counted as fraud or not, for every firm in the source.
      A sanction on the firm and one on its people are separate rows.
    data_tests:
      - unique_key:
          name: violations_are_unique
          arguments:
            columns:
              [dataset, case_id, firm_id, fiscal_year, "coalesce(fraud_type, '')", is_company_conduct]
    columns:
      - *dataset
      - {name: case_id, description: "The source's id, else the firm with the date or last year."}
      - *firm_id
      - &fraud_year {name: fiscal_year, description: The year of the conduct.}
      - &fraud_type {name: fraud_type, description: "A CSMAR code or a case list's name. Null if untyped."}
      - {name: is_counted, description: Whether the settings count it as fraud.}
      - {name: is_company_conduct, description: False where only the firm's people were sanctioned.}
      - &revealed_on {name: revealed_on, description: "The first announcement, or the assumed date."}
      - {name: is_dated, description: False where revealed_on is assumed.}

  - name: labels
    description: One row per firm in the sample, fraud year and counted type.
    data_tests:
      - unique_key:
          arguments: {columns: [dataset, firm_id, fiscal_year, "coalesce(fraud_type, '')"]}
    columns: [*dataset, *firm_id, *fraud_year, *fraud_type, *revealed_on]
