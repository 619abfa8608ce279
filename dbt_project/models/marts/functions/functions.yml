models:
  - name: labels_of
    description: >
      labels_of(dataset, types) is marts.labels under another list of fraud types.
      A null list keeps the settings' types.
  - name: outcomes_of
    description: >
      outcomes_of(dataset, lag, types) is marts.outcomes under another lag and list of fraud types.
      A null keeps the setting.
  - name: matched_pairs_of
    description: >
      matched_pairs_of(dataset, types) is marts.matched_pairs under another list of fraud types.
      A control has no label under either list.
