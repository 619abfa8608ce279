name: fraudml
profile: fraudml
require-dbt-version: ">=1.11"

seed-paths: [../seeds]

# The user's own packages. `dbt deps` empties this folder, so it is shown another one.
packages-install-path: >-
  {{ 'dbt_packages' if flags.WHICH in ('deps', 'clean')
  else env_var('FRAUDML_WAREHOUSE', '../warehouse') ~ '/dbt' }}

flags:
  send_anonymous_usage_stats: false

models:
  +materialized: table
  +persist_docs:
    relation: true
    columns: true
  fraudml:
    +schema: intermediate
    staging:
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
