models:
  - name: int_csmar_reports
    description: CSMAR's annual reports, each with its filing date and the industry of its own time.
  - name: int_csmar_indicators
    description: Inputs computed from CSMAR's governance and audit text, and the ESG ratings.
  - name: int_csmar_share_pairs
    description: Each B code whose company also has an A code.
  - name: int_tej_reports
    description: TEJ's annual reports, each with the industry of its own time.
  - name: int_unused_rows
    description: The raw rows that reach no firm-year of the marts, and why.
