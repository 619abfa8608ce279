models:
  - name: stg_csmar__statements
    description: Consolidated year-end statements, one row per firm and year.
  - name: stg_csmar__ratios
    description: >
      Consolidated vendor ratios, one row per firm and year. Each is the mean of the quarters or
      the year end, as `csmar.average_ratios` says.
  - name: stg_csmar__company_years
    description: A company's name, industry and share codes at each year end.
  - name: stg_csmar__governance
    description: Governance and ownership at each year end.
  - name: stg_csmar__audit
    description: The opinion on each annual report, and its auditor without the legal form.
  - name: stg_csmar__violations
    description: >
      Each sanction's cells of types and years, opened into one row per type and year. Groups
      separated by semicolons pair by position. Otherwise every type applies to every year.
  - name: stg_tej__reports
    description: December statements and governance, one row per firm and year, in whole NT$.
  - name: stg_tipdm__reports
    description: >
      One row per firm and masked year. The vendor's ratios are kept only in rows where one of them
      follows from the row's own statements.
  - name: stg_panel__reports
    description: The user's own table, one row per firm and year.
