"""Effective samples per second of the Bayesian probit against R's bayesm, on one core."""

import argparse
import os
import shutil
import subprocess
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from arviz_stats.base import array_stats
from sklearn.preprocessing import PolynomialFeatures, minmax_scale
from threadpoolctl import threadpool_limits

from benchmarks.firms import invented_rows
from benchmarks.timing import print_table, timed, verdict
from fraudml.models import BayesianProbit

VARIABLES = 13
TARGETS = {1: 6, 2: 25}  # by the order of the model: 14 and 105 terms
BAYESM = """
settings <- as.integer(commandArgs(TRUE))
table <- as.matrix(read.table("rows.txt"))
X <- cbind(1, table[, -1])
set.seed(0)
seconds <- system.time(fit <- bayesm::rbprobitGibbs(
  list(y = table[, 1], X = X),
  list(betabar = rep(0, ncol(X)), A = 3 * diag(apply(X, 2, var))),
  list(R = settings[1], keep = settings[2], nprint = 0)
))
writeBin(c(seconds[["user.self"]] + seconds[["sys.self"]], t(unclass(fit$betadraw))), "out.bin")
"""


def run_bayesm(X: np.ndarray, y: np.ndarray, sweeps: int, thin: int) -> tuple[float, np.ndarray]:
    """CPU seconds of the sampler alone, and its draws."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        np.savetxt(folder / "rows.txt", np.column_stack([y, X]))
        (folder / "sample.R").write_text(BAYESM, encoding="utf-8")
        subprocess.run(
            ["Rscript", "sample.R", str(sweeps), str(thin)],
            cwd=folder,
            env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
            stdout=subprocess.DEVNULL,
            check=True,
        )
        numbers = np.fromfile(folder / "out.bin")
    return numbers[0], numbers[1:].reshape(-1, X.shape[1] + 1)


def compare(X: np.ndarray, y: np.ndarray, sweeps: int, thin: int, target: float) -> None:
    discarded = sweeps // thin // 10
    model = BayesianProbit(sweeps, thin, discarded * thin, random_state=0)
    BayesianProbit(random_state=0).fit(X[:, :2], y)  # compiles or loads
    with threadpool_limits(1):
        our_seconds = timed(partial(model.fit, X, y)).cpu
    their_seconds, their_draws = run_bayesm(X, y, sweeps, thin)

    ours, theirs = model.draws_, their_draws[discarded:]
    our_ess, their_ess = (array_stats.ess(draws.T[:, None]) for draws in (ours, theirs))
    rows = []
    for name, summary in (("median term", np.median), ("worst term", np.min)):
        our_rate, their_rate = summary(our_ess) / our_seconds, summary(their_ess) / their_seconds
        rows.append((name, our_rate, their_rate, verdict(our_rate / their_rate, target)))
    print_table(
        f"{ours.shape[1]} terms, {len(X)} rows, {sweeps} sweeps: "
        f"{our_seconds:.2f} CPU s with diagnostics, against {their_seconds:.2f}",
        ["effective samples per second", "fraudml", "bayesm", "ratio"],
        rows,
    )
    error = np.sqrt(ours.var(axis=0) / our_ess + theirs.var(axis=0) / their_ess)
    gaps = np.abs(ours.mean(axis=0) - theirs.mean(axis=0)) / error
    spreads = ours.std(axis=0) / theirs.std(axis=0)
    print(
        f"Means differ by at most {gaps.max():.1f} Monte Carlo standard errors; "
        f"spreads are {spreads.min():.3f} to {spreads.max():.3f} of bayesm's.\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=294)
    parser.add_argument("--sweeps", type=int, default=200_000)
    parser.add_argument("--thin", type=int, default=10)
    args = parser.parse_args()
    if not shutil.which("Rscript"):
        parser.error("this needs R and its bayesm package (Debian: r-cran-bayesm)")

    X, y = invented_rows(args.rows, VARIABLES, fraud_rate=1 / 3, seed=0)
    scaled = minmax_scale(X.astype(np.float64), (-1, 1))
    # The square of a flag would be a constant, whose flat prior bayesm cannot take.
    scaled += np.random.default_rng(0).normal(0, 0.05, scaled.shape)
    for order, target in TARGETS.items():
        terms = PolynomialFeatures(order, include_bias=False).fit_transform(scaled)
        compare(terms, y, args.sweeps, args.thin, target)


if __name__ == "__main__":
    main()
