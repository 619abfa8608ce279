"""Cross-validation over matched sets, at one lag."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from fraudml.arrays import Rows, Values
from fraudml.errors import TooFewFraudsError
from fraudml.evaluation.calibration import Calibrator
from fraudml.evaluation.maturity import Maturity
from fraudml.evaluation.splits import grouped_folds
from fraudml.settings import ModelSpec
from fraudml.studies.bayes_probit.sampling import Chain, Posterior, run_chain
from fraudml.studies.holdouts import Holdout
from fraudml.studies.lab import Lab, succeeded
from fraudml.studies.scored import Scored

N_FOLDS = 10
ORDERS = {1: "first order", 2: "second order"}


def sweeps(lab: Lab) -> tuple[int, int, int]:
    return lab.pick((6_000, 2, 1_000), (100_000, 10, 20_000), (1_000_000, 10, 200_000))


def probit_spec(n_sweeps: int, thin: int, burn_in: int) -> ModelSpec:
    params = {"n_sweeps": n_sweeps, "thin": thin, "burn_in": burn_in}
    return ModelSpec(name="bayes_probit", recipe="symmetric", params=params)


def model_name(model: str, order: int, lag: int) -> str:
    return f"{model}, {ORDERS[order]}, T-{lag}"


@dataclass(frozen=True)
class CrossValidation:
    """The ten folds of one model at one lag."""

    lab: Lab
    order: int
    chains: list[Chain]
    posteriors: list[Posterior]

    @property
    def lag(self) -> int:
        return self.lab.samples.lag

    @property
    def keys(self) -> dict[str, object]:
        return {"lag": self.lag, "model": ORDERS[self.order]}

    @property
    def labels(self) -> np.ndarray:
        return np.concatenate([chain.holdout.test_labels for chain in self.chains])

    def scored(self) -> list[Scored]:
        """Scores without a probability: a third of a matched sample is fraud by design."""
        name = model_name("Probit", self.order, self.lag)
        logistic = model_name("Logistic", self.order, self.lag)
        plain = ModelSpec(name="logistic", recipe="symmetric", params={"C": 1e6})
        folds = [
            (
                Scored.of(
                    self.lab,
                    name,
                    probit_spec(*chain.sweeps),
                    chain.holdout,
                    found.scores,
                    flagged=found.scores > 0.5,
                    low=found.intervals[:, 0],
                    high=found.intervals[:, 1],
                ),
                Scored.of(
                    self.lab,
                    logistic,
                    plain,
                    chain.holdout,
                    found.logistic_scores,
                    flagged=found.logistic_scores > 0.5,
                ),
            )
            for chain, found in zip(self.chains, self.posteriors, strict=True)
        ]
        return [Scored.joined(parts) for parts in zip(*folds, strict=True)]

    def probabilities(self) -> list[Values]:
        """Each fold's test rows on the scale of the whole market.

        The scale is learned from every labelled year of the other folds' firms, matched or not,
        each scored by the chain that did not see it.
        """
        lab = self.lab
        rows = np.concatenate([chain.population for chain in self.chains])
        index = np.concatenate([found.population_index for found in self.posteriors])
        maturity = Maturity.estimate(lab.samples, lab.as_of).of_rows(lab.samples.keys[rows])
        calibrated = []
        for chain, found in zip(self.chains, self.posteriors, strict=True):
            others = ~np.isin(rows, chain.population)
            calibrator = Calibrator.fit(index[others], lab.y[rows][others], maturity[others])
            tested = np.searchsorted(chain.population, chain.holdout.test)
            calibrated.append(calibrator(found.population_index[tested]))
        return calibrated


def cross_validate(lab: Lab, pairs: pl.DataFrame, columns: Rows) -> list[CrossValidation]:
    """Both models on folds that keep each matched set together."""
    members = matched_rows(lab, pairs)
    rows, sets = members["row"].to_numpy(), members["pair_id"].rank("dense").to_numpy()
    if (n_sets := members["pair_id"].n_unique()) < N_FOLDS:
        raise TooFewFraudsError(
            f"T-{lab.samples.lag} has {n_sets} matched sets with reports that year, and ten folds "
            f"need {N_FOLDS}."
        )
    folds = grouped_folds(sets, lab.y[rows], N_FOLDS, lab.seed)
    firms = lab.samples.firm_codes
    fold_of_firm = np.random.default_rng(lab.seed).integers(N_FOLDS, size=firms.max() + 1)
    for fold, (_, test) in enumerate(folds):
        fold_of_firm[firms[rows[test]]] = fold

    results = []
    for order, name in ORDERS.items():
        chains = [
            Chain(
                Holdout.of(lab, rows[train], rows[test]),
                lab.rows[fold_of_firm[firms[lab.rows]] == fold],
                columns,
                order,
                sweeps(lab),
                lab.seed + fold,
            )
            for fold, (train, test) in enumerate(folds)
        ]
        found = succeeded(lab.map(f"T-{lab.samples.lag}, {name}", run_chain, chains))
        results.append(CrossValidation(lab, order, chains, found))
    return results


def matched_rows(lab: Lab, pairs: pl.DataFrame) -> pl.DataFrame:
    """The `row` of each firm of the sets that have their fraud firm and a control at this lag."""
    labelled = lab.samples.keys[lab.rows].select(
        "firm_id", event_year="target_year", row=lab.rows, is_fraud=lab.y[lab.rows]
    )
    return (
        pairs.join(labelled, on=["firm_id", "event_year", "is_fraud"])
        .filter(pl.col("is_fraud").n_unique().over("pair_id") == 2)
        .sort("row")
    )
