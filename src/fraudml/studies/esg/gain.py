"""What ESG ratings add: the same model on the same rows, with them and without."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from fraudml.arrays import Rows
from fraudml.errors import TooFewFraudsError
from fraudml.evaluation.intervals import paired_difference
from fraudml.report.paper import Section, Table
from fraudml.studies.comparison import compare
from fraudml.studies.esg import method
from fraudml.studies.evidence import VALIDATIONS
from fraudml.studies.holdouts import random_holdout
from fraudml.studies.lab import Lab
from fraudml.studies.out_of_time import out_of_time
from fraudml.studies.scored import Scored

_TITLE = "The gain from ESG"
_WITHOUT, _WITH = "Rated firms, without ESG", "Rated firms, with ESG"


@dataclass(frozen=True)
class Gain:
    sentence: str
    tables: list[Table] = field(default_factory=list)
    scored: list[Scored] = field(default_factory=list)

    @property
    def section(self) -> Section:
        return Section(_TITLE, [self.sentence, *self.tables])


def measure(lab: Lab, indicators: Rows) -> Gain:
    """Only rated firm-years take part, or being rated at all would pass for a gain."""
    esg = np.flatnonzero((lab.samples.catalog["category"] == "esg").to_numpy())
    is_rated = ~np.isnan(lab.samples.X[:, esg]).all(axis=1)
    if not is_rated.any():
        return Gain(
            "There are no ESG ratings, so their gain is not measured. Add a file of ESG scores or "
            "grades for the CSMAR firms to the extracts."
        )
    rated = lab.on(lab.samples.take(np.flatnonzero(is_rated)))
    pair = [
        method.xgboost_on(lab, _WITHOUT, indicators),
        method.xgboost_on(lab, _WITH, np.concatenate([indicators, esg])),
    ]
    search = method.search(lab)
    try:
        holdout = random_holdout(rated, method.TEST_SHARE, lab.seed)
        split = compare(rated, _TITLE, pair, holdout, search).scored(rated)
        later = out_of_time(rated, pair, search, method.years_tested(lab))
    except TooFewFraudsError as error:
        return Gain(f"The gain from ESG is not measured on the rated firms. {error}")

    frame = pl.DataFrame(
        _difference(without, with_esg, metric)
        for without, with_esg in (split, later)
        for metric in ("auroc", "auprc")
    )
    last = frame.filter(metric="auroc").row(-1, named=True)
    where = "out of time" if later[0].validation == "later_years" else "on held-out firms"
    return Gain(
        f"ESG changes AUROC by {last['gain']:+.3f} {where} (95% interval {last['low']:+.3f} to "
        f"{last['high']:+.3f}, {last['n_fraud']} frauds).",
        [Table("gain", "With ESG less without", frame, note="Intervals resample firms.")],
        [*split, *later],
    )


def _difference(without: Scored, with_esg: Scored, metric: str) -> dict[str, object]:
    rows = without.predictions.with_columns(with_esg=with_esg.predictions["score"])
    if without.validation != "later_years":
        rows = rows.with_columns(target_year=0)
    estimate = paired_difference(rows, "with_esg", "score", metric)
    return {
        "validation": VALIDATIONS[without.validation],
        "metric": metric,
        "gain": estimate.value,
        "low": estimate.low,
        "high": estimate.high,
        "n": len(rows),
        "n_fraud": rows["is_fraud"].sum(),
    }
