models:
  - name: matched_pairs
    description: >
      One row per member of a matched set: a firm in its first fraud year, and the never-sanctioned
      firms of its industry that are nearest in assets. No firm is in two sets.
    data_tests:
      - unique_key: {arguments: {columns: [dataset, firm_id]}}
    columns:
      - &dataset {name: dataset, description: "csmar, tej, tipdm or panel."}
      - &pair_id {name: pair_id, description: The set's number within the dataset.}
      - &firm_id {name: firm_id, description: "The firm's code, as text."}
      - &event_year {name: event_year, description: "T, the fraud firm's first fraud year."}
      - &is_fraud {name: is_fraud, description: "True for the fraud firm, false for its controls."}
      - &asset_gap
        name: asset_gap
        description: The gap to the fraud firm's assets at T, as a share of them.

  - name: matched_features_csmar
    description: &features One row per member of a matched set and year T-1, T-2 or T-3, with its features.
    columns: &keys
      - *pair_id
      - *firm_id
      - *event_year
      - *is_fraud
      - *asset_gap
      - {name: years_before, description: "1, 2 or 3."}
      - {name: feature_year, description: The year of the features. They are null if it has no report.}
  - {name: matched_features_tej, description: *features, columns: *keys}
  - {name: matched_features_tipdm, description: *features, columns: *keys}
  - {name: matched_features_panel, description: *features, columns: *keys}

  - name: matched_balance
    description: One row per dataset and key figure, comparing fraud firms with their controls at T.
    columns:
      - *dataset
      - {name: feature, description: The figure compared.}
      - {name: n_fraud, description: Fraud firms with a value.}
      - {name: n_control, description: Controls with a value.}
      - {name: mean_fraud, description: The fraud firms' mean.}
      - {name: mean_control, description: The controls' mean.}
      - name: standardized_difference
        description: The difference in means over the root of the mean of the two variances.
