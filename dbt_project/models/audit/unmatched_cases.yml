models:
  - name: unmatched_cases
    description: One row per fraud firm that is in no matched set.
    columns:
      - {name: dataset, description: "csmar, tej, tipdm or panel."}
      - {name: firm_id, description: "The firm's code, as text."}
      - {name: event_year, description: Its first fraud year.}
      - {name: reason, description: Why it has no set.}
