models:
  - name: samples_csmar
    description: &samples One row per firm and feature year, with its features and the target year's label.
    columns: &keys
      - &firm_id {name: firm_id, description: "The firm's code, as text."}
      - &firm_name {name: firm_name, description: The firm's name in the feature year.}
      - &industry {name: industry, description: "The broad section, such as C."}
      - &industry_detail {name: industry_detail, description: "The detailed industry, such as C27."}
      - &feature_year {name: feature_year, description: The year of the features.}
      - &target_year {name: target_year, description: "The year of the label: feature_year plus the lag."}
      - &known_on {name: known_on, description: When the feature year's report became public.}
      - &observable_on
        name: observable_on
        description: The first day on which the target year could be taken as 0 or 1.
      - &is_fraud
        name: is_fraud
        description: Whether the target year has a fraud. Null where it cannot be observed.
      - &revealed_on {name: revealed_on, description: When the target year's fraud was first announced.}
      - &earlier_fraud_on
        name: earlier_fraud_on
        description: When a fraud of the firm in a year before the target year was first announced.
  - {name: samples_tej, description: *samples, columns: *keys}
  - {name: samples_tipdm, description: *samples, columns: *keys}
  - {name: samples_panel, description: *samples, columns: *keys}

  - name: outcomes
    description: The samples of every dataset without their features.
    data_tests:
      - unique_key: {arguments: {columns: [dataset, firm_id, feature_year]}}
    columns:
      - &dataset {name: dataset, description: "csmar, tej, tipdm or panel."}
      - *firm_id
      - *firm_name
      - *industry
      - *industry_detail
      - *feature_year
      - *target_year
      - *known_on
      - *observable_on
      - *is_fraud
      - *revealed_on
      - *earlier_fraud_on

  - name: sample_construction
    description: One row per dataset and step, from the reports read to the rows that can be evaluated.
    columns:
      - *dataset
      - {name: step, description: The order of the steps.}
      - {name: description, description: What the step leaves out.}
      - {name: rows_removed, description: Firm-years that the step leaves out.}
      - {name: rows_left, description: Firm-years after it.}
      - {name: firms_left, description: Firms after it.}
      - {name: frauds_left, description: Fraud rows after it. Null until the firms are settled.}
