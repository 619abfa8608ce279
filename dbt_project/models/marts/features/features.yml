models:
  - name: feature_catalog
    description: One row per dataset and feature.
    data_tests:
      - unique_key: {arguments: {columns: [dataset, feature]}}
    columns:
      - {name: dataset, description: "csmar, tej, tipdm or panel."}
      - {name: feature, description: The column's name in the features and samples.}
      - name: kind
        description: amount, scaled, ratio, count, flag, change, peer, score, history or industry.
      - name: category
        description: governance, audit, profitability, risk, solvency, operations, esg or other.
      - {name: label_en, description: A short name in English.}
      - {name: label_zh, description: A short name in Chinese.}
      - {name: definition, description: What the feature measures.}
      - {name: formula, description: How it is computed. Null for an input.}
      - {name: base_feature, description: "What a scaled, change or peer feature is made from."}
      - {name: is_input, description: Whether the extracts have a column of this name.}

  - name: features_csmar
    description: &features >
      One row per firm and year, with the features of feature_catalog. Each value uses only what was
      public when the report was filed, or for peer positions when it was due.
    columns: &keys
      - {name: firm_id, description: "The firm's code, as text."}
      - {name: fiscal_year, description: The year that the report covers.}
  - {name: features_tej, description: *features, columns: *keys}
  - {name: features_tipdm, description: *features, columns: *keys}
  - {name: features_panel, description: *features, columns: *keys}
