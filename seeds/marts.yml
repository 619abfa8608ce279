seeds:
  - name: fraud_types
    description: One row per CSMAR violation type.
    config: {schema: marts}
    columns:
      - {name: fraud_type, description: The CSMAR code.}
      - {name: label_en, description: Its name in English.}
      - {name: label_zh, description: Its name in Chinese.}

  - name: label_presets
    description: One row per named definition of fraud.
    columns:
      - {name: preset, description: The value of the setting labels.preset.}
      - {name: fraud_types, description: "The CSMAR codes that count, separated by spaces."}

  - name: derived_features
    description: >
      One row per feature that the marts compute. A name with {} is a template, and one that starts
      with an underscore is a step that other formulas share.
    columns:
      - {name: feature, description: The column's name.}
      - {name: kind, description: "The kind in the catalogue, or step."}
      - {name: category, description: The category in the catalogue. A template takes its base's.}
      - {name: variants, description: "The templates applied to it: change, peer, change_peer."}
      - {name: inputs, description: "What a dataset needs to have it. A space is and, a bar is or."}
      - name: formula
        description: >
          SQL over the inputs and earlier rows, with keywords in capitals. prior.x, prior2.x and
          prior3.x are earlier years. Division by zero gives null.
      - {name: label_en, description: A short name in English.}
      - {name: label_zh, description: A short name in Chinese.}
      - {name: definition, description: What the feature measures.}
