"""An invented market, simulated and then written as the files that vendors deliver."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fraudml.demo.files import FileFormat
    from fraudml.demo.market import Market


def write_market(
    folder: str | Path,
    *,
    inputs: int = 0,
    file_format: "FileFormat" = "csv",
    tej: bool = True,
    **design: Any,
) -> "Market":
    """Write CSMAR, ESG and TEJ files, in place of an earlier invented market's.

    `design` takes the fields of `Design`, such as `firms`, `years` and `seed`. Further ratios are
    added until CSMAR has `inputs` fields. Returns the CSMAR market, with its true frauds.
    """
    from fraudml.demo import csmar, esg, files, taiwan
    from fraudml.demo.design import Design
    from fraudml.demo.market import simulate

    plan, folder = Design(**design), Path(folder)
    files.prepare(folder)
    market = simulate(plan)
    csmar.write(market, folder / "csmar", inputs, file_format)
    esg.write(market, folder / "esg")
    if tej:
        taiwan.write(plan, folder / "tej")
    return market
