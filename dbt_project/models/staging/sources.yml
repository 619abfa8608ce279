sources:
  - name: raw
    description: >
      The extracts folder, read and merged by fraudml.extracts. The tables exist only while dbt
      runs, and are empty where nothing was downloaded.
    database: extracts
    schema: main
    config:
      meta:
        plugin: extracts
        save_mode: ignore
    tables:
      - name: settings
        description: The settings that shape the marts, as JSON. One row.
      - name: files
        description: Each table found in the folder, and each file skipped.
      - name: fields
        description: Each measure column, with its unit, timing and labels.
      - name: set_aside
        description: The rows and cells that the reader could not use.
      - name: csmar_statements
        description: The four statements, for every period and both report types.
        # A view reads the cached rows in place, where a table would copy them into memory.
        config: &bulky
          meta: {materialization: view}
      - name: csmar_ratios
        description: The quarterly ratio tables.
        config: *bulky
      - name: csmar_companies
        description: The company list, as of the download.
      - name: csmar_company_years
        description: Each company's name and industry by year.
      - name: csmar_filings
        description: The day on which each report was filed.
      - name: csmar_governance
        description: Governance, ownership and any other table of firms and periods.
      - name: csmar_audit
        description: Audit opinions, auditors and fees.
      - name: csmar_violations
        description: Sanctions, with their cells of types and years as written.
      - name: tej_reports
        description: TEJ statements and governance by month. Flows are year to date.
        config: *bulky
      - name: tej_companies
        description: The TEJ company list.
      - name: tipdm_reports
        description: TipDM statements, ratios and flags.
      - name: tipdm_industries
        description: Each TipDM firm's industry.
      - name: panel
        description: The user's own firm-year table.
        config: *bulky
      - name: cases
        description: The user's case lists.
      - name: esg_scores
        description: ESG scores and grades.
      - name: esg_events
        description: The user's ESG events.

  - name: project
    description: The dbt project itself.
    database: extracts
    schema: main
    config:
      meta:
        plugin: project
        save_mode: ignore
    tables:
      - name: digest
        description: A hash of the models, macros and seeds, the user's included. One row.
