models:
  - name: files
    description: One row per table found in the extracts folder, and per file skipped.
    data_tests:
      - rows_add_up
    columns:
      - &file {name: file, description: "The file, with its zip member or sheet."}
      - {name: sha256, description: The hash of the file's contents.}
      - &dataset {name: dataset, description: The dataset that it belongs to.}
      - &raw_table {name: raw_table, description: The raw table that it was read into.}
      - {name: taken_for, description: What it was recognised as.}
      - {name: rows_read, description: Its rows of data.}
      - {name: rows_used, description: The rows that were used.}
      - {name: rows_set_aside, description: The rows listed whole in audit.set_aside.}
      - {name: note, description: "Why it was skipped, or what else is worth knowing."}

  - name: set_aside
    description: One row per input row, cell or column that was not used as it stood.
    columns:
      - *dataset
      - *raw_table
      - *file
      - {name: line, description: Its line in the file. Null for a whole column or file.}
      - {name: column_name, description: Its column. Null for a whole row.}
      - {name: value, description: The cell's text.}
      - {name: reason, description: "Why, in a few words to group by."}
      - {name: detail, description: "The particulars, and what was done instead."}

  - name: notes
    description: What a reader of the results has to know about the input.
    columns:
      - {name: dataset, description: The dataset concerned.}
      - {name: note, description: "The finding, in a sentence or two."}
