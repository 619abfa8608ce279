"""Where to cut a ranking. A firm is flagged when its score is at or above the threshold.

Choose thresholds on held-out scores: training scores put them far too high.
"""

import numpy as np
import polars as pl
from numpy.typing import ArrayLike
from sklearn.metrics import confusion_matrix_at_thresholds


def youden(y: ArrayLike, scores: ArrayLike) -> float:
    """The threshold at which recall most exceeds the false-alarm rate."""
    tn, fp, fn, tp = (pl.col(cell) for cell in ("tn", "fp", "fn", "tp"))
    return _best(y, scores, tp / (tp + fn) - fp / (fp + tn))


def best_f1(y: ArrayLike, scores: ArrayLike) -> float:
    return _best(y, scores, pl.col("tp") / (2 * pl.col("tp") + pl.col("fp") + pl.col("fn")))


def regulator_curve(y: ArrayLike, scores: ArrayLike) -> pl.DataFrame:
    """At each threshold, the precision of the flagged firms and the share of frauds they cover."""
    flagged = pl.col("tp") + pl.col("fp")
    return _cuts(y, scores).select(
        "threshold",
        flagged=flagged,
        frauds="tp",
        precision=pl.col("tp") / flagged,
        coverage=pl.col("tp") / (pl.col("tp") + pl.col("fn")),
    )


def investor_curve(y: ArrayLike, scores: ArrayLike) -> pl.DataFrame:
    """For the pool below each threshold, its share of frauds and of all the clean firms."""
    pool = pl.col("tn") + pl.col("fn")
    return (
        _cuts(y, scores)
        .filter(pool > 0)
        .select(
            "threshold",
            pool=pool,
            frauds="fn",
            error_rate=pl.col("fn") / pool,
            precision=pl.col("tn") / pool,
            coverage=pl.col("tn") / (pl.col("tn") + pl.col("fp")),
        )
    )


def thinned(curve: pl.DataFrame, points: int) -> pl.DataFrame:
    """Some of a curve's points, packed closest at its start, where few firms move it most."""
    steps = np.linspace(0, 1, points if len(curve) else 0) ** 2
    return curve[np.unique((steps * (len(curve) - 1)).astype(int))]


def threshold_for_precision(y: ArrayLike, scores: ArrayLike, precision: float) -> float | None:
    """The lowest threshold that reaches a precision, or None where none does."""
    reached = regulator_curve(y, scores).filter(pl.col("precision") >= precision)
    return reached.select(pl.col("threshold").min()).item()


def threshold_for_error_rate(y: ArrayLike, scores: ArrayLike, error_rate: float) -> float | None:
    """The threshold of the largest pool within an error rate, or None where there is none."""
    reached = investor_curve(y, scores).filter(pl.col("error_rate") <= error_rate)
    return reached.select(pl.col("threshold").max()).item()


def _best(y: ArrayLike, scores: ArrayLike, merit: pl.Expr) -> float:
    best = pl.col("threshold").get(merit.fill_nan(0).arg_max())
    return _cuts(y, scores).select(best).item()


def _cuts(y: ArrayLike, scores: ArrayLike) -> pl.DataFrame:
    """The confusion matrix at each distinct score, from the top."""
    *cells, thresholds = confusion_matrix_at_thresholds(
        np.asarray(y, dtype=int), np.asarray(scores, dtype=float), pos_label=1
    )
    counts = dict(zip(("tn", "fp", "fn", "tp"), np.asarray(cells, dtype=int), strict=True))
    return pl.DataFrame({"threshold": thresholds, **counts})
