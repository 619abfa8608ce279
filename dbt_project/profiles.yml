fraudml:
  target: warehouse
  outputs:
    warehouse:
      type: duckdb
      path: >-
        {{ env_var('FRAUDML_DATABASE', env_var('FRAUDML_WAREHOUSE', '../warehouse') ~ '/fraudml.duckdb') }}
      schema: custom
      # DuckDB already spreads each query over the cores.
      threads: 1
      config_options:
        storage_compatibility_version: v1.0.0
        autoinstall_known_extensions: false
      # The raw tables live here for the length of a build, so the file keeps no copy of them.
      attach:
        - path: ":memory:"
          alias: extracts
      plugins:
        - module: fraudml.extracts.plugin
          alias: extracts
        - module: fraudml.warehouse.plugin
          alias: project
          config:
            warehouse: "{{ env_var('FRAUDML_WAREHOUSE', '../warehouse') }}"
