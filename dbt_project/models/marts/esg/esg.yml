models:
  - name: esg_peers
    description: One row per CSMAR firm, year and ESG pillar, against the rated firms of its industry.
    data_tests:
      - unique_key: {arguments: {columns: [firm_id, fiscal_year, pillar]}}
    columns:
      - &firm_id {name: firm_id, description: "The firm's code, as text."}
      - {name: fiscal_year, description: The year rated.}
      - {name: pillar, description: "E, S, G or total."}
      - {name: score, description: The firm's score.}
      - {name: peer_group, description: "The detailed industry, or the section if that has under ten."}
      - {name: best, description: The highest score in the group.}
      - {name: worst, description: The lowest score in the group.}
      - {name: mean, description: The group's mean.}
      - {name: rank, description: The firm's place in the group. 1 is best.}
      - {name: n_peers, description: "Firms in the group, this one included."}

  - name: esg_events
    description: One row per ESG event that the user recorded.
    columns:
      - *firm_id
      - {name: fiscal_year, description: The year of the event.}
      - {name: pillar, description: "E, S or G."}
      - {name: item, description: What the event concerns.}
      - {name: note, description: What happened.}
