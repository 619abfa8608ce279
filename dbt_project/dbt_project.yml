name: fraudml
profile: fraudml

seed-paths: [../seeds]

# The user's own packages. `dbt deps` empties this folder, so it is shown another one.
packages-install-path: >-
  {{ 'dbt_packages' if flags.WHICH in ('deps', 'clean')
  else env_var('FRAUDML_WAREHOUSE', '../warehouse') ~ '/dbt' }}

flags:
  send_anonymous_usage_stats: false
  skip_nodes_if_on_run_start_fails: true

on-run-start: "{{ begin_build() }}"
on-run-end: "{{ end_build(results) }}"

models:
  +materialized: table
  +persist_docs:
    relation: true
    columns: true
  fraudml:
    +materialized: quick_table
    +schema: intermediate
    staging:
      +materialized: ephemeral
    intermediate:
      vendors:
        +materialized: ephemeral
    marts:
      +schema: marts
    audit:
      +schema: audit

seeds:
  +schema: reference
  +full_refresh: true
  +persist_docs:
    relation: true
    columns: true
  fraudml:
    # Read by fraudml.extracts, before dbt has any rows.
    headers:
      +enabled: false
