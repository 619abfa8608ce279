seeds:
  - name: industries
    description: The industry sections of the mainland and Taiwan markets.
    config:
      column_types: {industry: varchar}
    columns:
      - {name: scheme, description: "`csrc` for csmar and tipdm, `tse` for tej."}
      - {name: industry, description: The section's code.}
      - {name: label_en, description: Its name in English.}
      - {name: label_zh, description: Its name in Chinese.}
      - {name: is_financial, description: Whether its firms are left out as financial.}
      - {name: first_division, description: The lowest CSRC division number since 2012.}
      - {name: last_division, description: The highest CSRC division number since 2012.}
      - {name: meant_until_2012, description: Today's section for what the letter meant before.}
