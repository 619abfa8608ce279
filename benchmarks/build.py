"""`fraudml build` from zipped workbooks, against a pandas script that makes the same samples."""

import argparse
import sys
import tempfile
from pathlib import Path

import polars as pl
from polars.testing import assert_frame_equal

from benchmarks.processes import FRAUDML, measure
from benchmarks.timing import print_table, verdict
from fraudml.demo import write_market
from fraudml.extracts.store import prepare
from fraudml.home import Home
from fraudml.warehouse.reading import published

READERS = {"default": (), "calamine": ("--engine", "calamine")}
KEYS = ["firm_id", "feature_year", "target_year", "is_fraud", "known_on", "revealed_on"]


def check_agreement(home: Home, folder: Path, theirs: pl.DataFrame) -> str:
    """Stops unless the rows, labels, dates and every vendor measure are equal."""
    fields = pl.read_parquet(prepare(home, folder, home.settings()) / "fields.parquet")
    header = {code.lower(): code for code in theirs.columns}
    measures = {
        feature: pl.col(header[code.lower()]) * scale
        for feature, code, scale in fields.select("feature", "code", "scale").iter_rows()
    }
    columns = ", ".join(f'"{name}"' for name in [*KEYS, *measures])
    with published(home) as db:
        ours = db.query(f"select {columns} from marts.samples_csmar")
    theirs = theirs.select(*KEYS, **measures).cast(ours.schema)
    assert_frame_equal(ours.sort(KEYS), theirs.sort(KEYS), rel_tol=1e-6)
    return f"{len(ours):,} samples and {len(measures)} measures agree"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--firms", type=int, default=4000)
    parser.add_argument("--years", type=int, default=20)
    parser.add_argument("--inputs", type=int, default=240)
    parser.add_argument("--readers", nargs="+", choices=READERS, default=list(READERS))
    size = vars(parser.parse_args())
    readers = size.pop("readers")
    with tempfile.TemporaryDirectory() as scratch:
        folder, home = Path(scratch, "extracts"), Home(Path(scratch, "warehouse"))
        write_market(folder, file_format="xlsx", tej=False, **size)
        command = [*FRAUDML, "build", folder, "--warehouse", home.folder]
        ours, again = measure(command), measure(command)
        rows = [
            ["fraudml build", ours.seconds, ours.megabytes, "", ""],
            ["fraudml build, nothing changed", again.seconds, again.megabytes, "", ""],
        ]
        for reader in readers:
            out = Path(scratch, f"{reader}.parquet")
            script = [sys.executable, "-m", "benchmarks.pandas_samples", folder / "csmar", out]
            peer = measure([*script, *READERS[reader]])
            ratio = peer.seconds / ours.seconds
            rows.append(
                [
                    f"pandas, {reader} reader",
                    peer.seconds,
                    peer.megabytes,
                    verdict(ratio, 5) if reader == "default" else f"{ratio:.1f}x",
                    check_agreement(home, folder, pl.read_parquet(out)),
                ]
            )
    title = "{firms:,} firms, {years} years, {inputs} inputs, from xlsx".format(**size)
    print_table(title, ["", "seconds", "peak MB", "fraudml is faster by", "check"], rows)


if __name__ == "__main__":
    main()
