"""The vendors' fields that the invented files hold, each a formula over neutral items."""

from itertools import cycle, islice, permutations
from pathlib import Path

import polars as pl

from fraudml.errors import FraudmlError

FIELDS = pl.read_csv(Path(__file__).with_name("fields.csv"))
PADDED_TABLES = ("FI_T4", "FI_T5", "FI_T6", "FI_T7", "FI_T9")


def formulas(fields: pl.DataFrame, table: str) -> list[pl.Expr]:
    chosen = fields.filter(pl.col("table") == table).select("code", "formula")
    return [pl.sql_expr(formula).alias(code) for code, formula in chosen.iter_rows()]


def csmar_fields(inputs: int) -> pl.DataFrame:
    """The usual fields, then quotients of two items under unissued codes, up to `inputs`."""
    usual = FIELDS.filter(~pl.col("table").str.starts_with("TEJ"))
    items = usual.filter(pl.col("table") == "FS_Combas").select("label", "formula").rows()
    pairs = list(permutations(items, 2))
    if inputs > len(usual) + len(pairs):
        raise FraudmlError(f"An invented market has at most {len(usual) + len(pairs)} inputs.")
    wanted = enumerate(islice(pairs, max(inputs - len(usual), 0)))
    extra = [
        (table, f"F0{table[-1]}9{number:03}B", f"{top[0]}／{base[0]}", f"{top[1]} / {base[1]}")
        for (number, (top, base)), table in zip(wanted, cycle(PADDED_TABLES))
    ]
    return pl.concat([usual, pl.DataFrame(extra, schema=usual.schema, orient="row")])
