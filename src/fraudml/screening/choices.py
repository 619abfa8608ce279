"""The training window and the segments that get their own model, chosen from training rows.

Each choice is a contest on held-out firms between two small forests, which cost a fraction of
the model itself. The simpler option stays unless the other wins by more than chance would allow.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from fraudml.arrays import Mask, Values
from fraudml.evaluation.intervals import Estimate, auroc_gain
from fraudml.evaluation.splits import can_learn, grouped_folds
from fraudml.models import Binned, ForestClassifier
from fraudml.models.blend import draws_per_tree, sample_clean
from fraudml.models.calibrated import thin_immature
from fraudml.screening.training import TrainingSet

MIN_CONTEST_FRAUDS = 60
"""With fewer frauds a contest is decided by luck."""
ERRORS_TO_WIN = 2.0
"""In standard errors. A fit holds many contests, so some would be won narrowly by chance."""
_TREES = 60


@dataclass(frozen=True)
class Segment:
    kind: Literal["fraud_type", "industry"]
    name: str
    n_fraud: int
    gain: Estimate | None
    """The own model's AUROC less the general one's. None where frauds are too few to tell."""

    @property
    def has_own_model(self) -> bool:
        return _wins(self.gain)


def choose_first_year(data: TrainingSet, seed: int) -> int:
    """The start of the longest window that no shorter one beats on the latest years."""
    first = int(data.target_years[0])
    if data.y.sum() < 3 * MIN_CONTEST_FRAUDS:
        return first
    contest = _Contest(data, seed)
    years, y = contest.data.target_years, contest.data.y
    # Windows are measured in frauds, since the latest years hold few that are known.
    starts = np.quantile(years[y], [0.25, 0.5, 0.75], method="lower").astype(int).tolist()
    latest = years >= starts[-1]
    best = contest.scores(y, years >= first)
    for start in sorted(set(starts) - {first}):
        if _wins(contest.gain(y, years >= start, latest, best)):
            first, best = start, contest.scores(y, years >= start)
    return first


def choose_segments(data: TrainingSet, seed: int) -> list[Segment]:
    """Every fraud type and industry that has a known fraud, with the evidence on its own model."""
    contest = _Contest(data, seed) if data.y.sum() >= MIN_CONTEST_FRAUDS else None
    general = contest.scores(contest.data.y, contest.everyone) if contest else np.empty(0)
    segments = []
    for name, y in data.by_type.items():
        gain = None
        if contest and (y != data.y).any():
            everyone = contest.everyone
            gain = contest.gain(contest.data.by_type[name], everyone, everyone, general)
        segments.append(Segment("fraud_type", name, int(y.sum()), gain))
    for name in sorted(set(data.industries[data.y]) - {""}):
        gain = None
        if contest and not (members := contest.data.industries == name).all():
            gain = contest.gain(contest.data.y, members, members, general)
        segments.append(Segment("industry", name, int(data.y[data.industries == name].sum()), gain))
    return segments


def _wins(gain: Estimate | None) -> bool:
    return gain is not None and bool(gain.value > ERRORS_TO_WIN * gain.standard_error)


class _Contest:
    """The training rows, binned once, with a third of the firms held out."""

    def __init__(self, data: TrainingSet, seed: int) -> None:
        settled = np.flatnonzero(thin_immature(data.y, data.maturity, seed))
        self.data = data.take(settled[sample_clean(data.y[settled], seed)])
        self.seed = seed
        self.everyone = np.ones(len(self.data.y), dtype=bool)
        self.train, self.test = grouped_folds(self.data.firms, self.data.y, 3, seed)[0]
        self.pool = Binned.learn(self.data.X[self.train])
        self.held_out = self.pool.like(self.data.X[self.test])

    def scores(self, y: Mask, learn_from: Mask) -> Values:
        rows = np.flatnonzero(learn_from[self.train])
        labels = y[self.train][rows]
        forest = ForestClassifier(
            _TREES,
            balanced=True,
            max_depth=10,
            min_samples_leaf=5,
            max_samples=draws_per_tree(labels),
            random_state=self.seed,
        )
        return forest.fit(self.pool[rows], labels).predict_proba(self.held_out)[:, 1]

    def gain(self, y: Mask, learn_from: Mask, judge_on: Mask, rival: Values) -> Estimate | None:
        """How much better than the rival's scores a forest fitted on `learn_from` ranks."""
        firms = self.data.firms
        train, test = self.train[learn_from[self.train]], self.test[judge_on[self.test]]
        enough = all(can_learn(y[rows], firms[rows]) for rows in (train, test))
        if not enough or y[learn_from].sum() < MIN_CONTEST_FRAUDS:
            return None
        judged = judge_on[self.test]
        return auroc_gain(y[test], self.scores(y, learn_from)[judged], rival[judged], firms[test])
