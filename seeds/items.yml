seeds:
  - name: items
    description: The vendor-neutral names of statement, governance, audit and ESG items.
    columns:
      - {name: item, description: The item's name as a feature.}
      - {name: kind, description: "`amount`, `ratio`, `count` or `flag`."}
      - {name: category, description: Its feature category.}
      - {name: label_en, description: Its label in English.}
      - {name: label_zh, description: Its label in Chinese.}
      - {name: definition, description: What it measures.}
