"""Feature selectors, fitted on training rows like any other step."""

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np
from scipy.stats import rankdata

from fraudml.arrays import Matrix, Rows, Values
from fraudml.models.base import Labels
from fraudml.models.preprocessing import Preprocessor, Selector, column_quantiles

VOTERS = ("logistic", "forest", "gbdt", "tree", "xgboost")
_COPY = 0.995
_RANKED_ROWS = 5000


class FeatureVote(Selector):
    """Five models each name their top `share` of the columns; a column needs `min_votes`.

    `ballots_` has a row for each of `VOTERS`. If no column has enough votes, the most voted stay.
    """

    def __init__(self, share: float = 0.25, min_votes: int = 4, random_state: int = 0) -> None:
        self.share = share
        self.min_votes = min_votes
        self.random_state = random_state

    def _learn(self, X: Matrix, y: Labels) -> None:
        importances = self._importances(Preprocessor("zscore").fit_transform(X), y)
        ranks = np.argsort(-importances, axis=1, kind="stable").argsort(axis=1)
        # A small tree uses fewer columns than it may name, and has no view on the rest.
        self.ballots_ = (ranks < math.ceil(self.share * X.shape[1])) & (importances > 0)
        self.votes_ = self.ballots_.sum(axis=0)
        self.sources_ = np.flatnonzero(self.votes_ >= min(self.min_votes, self.votes_.max()))

    def _importances(self, X: Matrix, y: Labels) -> Values:
        from sklearn.ensemble import GradientBoostingClassifier
        from sklearn.linear_model import LogisticRegression
        from xgboost import XGBClassifier

        from fraudml.models.forest.classifier import ForestClassifier

        seed = self.random_state
        trees = [
            ForestClassifier(n_estimators=100, random_state=seed),
            # The histogram booster has no Gini importances; sampling columns keeps this one quick.
            GradientBoostingClassifier(max_features="sqrt", random_state=seed),
            ForestClassifier(
                1, max_depth=25, max_features=None, bootstrap=False, random_state=seed
            ),
            XGBClassifier(importance_type="weight", max_bin=64, n_jobs=1, random_state=seed),
        ]
        weights = np.abs(LogisticRegression(max_iter=200).fit(X, y).coef_[0])
        return np.array([weights, *(model.fit(X, y).feature_importances_ for model in trees)])


class InformationValue(Selector):
    """Keeps up to `max_features` columns whose information value, `values_`, reaches `threshold`.

    Each column is cut at quantiles into `n_bins`, with one more for its gaps. If none reaches the
    threshold, the best stays. A column that orders the rows as a better one does is passed over.
    """

    def __init__(self, threshold: float = 0.02, max_features: int = 22, n_bins: int = 5) -> None:
        self.threshold = threshold
        self.max_features = max_features
        self.n_bins = n_bins

    def _learn(self, X: Matrix, y: Labels) -> None:
        edges = column_quantiles(X, np.linspace(0, 1, self.n_bins + 1)[1:-1]).T
        labels = np.asarray(y, dtype=np.intp)
        self.values_ = np.array([_value(*pair, labels) for pair in zip(X.T, edges, strict=True)])
        order = np.argsort(-self.values_, kind="stable")
        passed = order[self.values_[order] >= min(self.threshold, self.values_.max())]
        self.sources_ = np.sort(list(islice(_without_copies(X, passed), self.max_features)))


def _without_copies(X: Matrix, columns: Rows) -> Iterator[int]:
    """The columns, less each whose rank correlation with an earlier one is all but perfect."""
    sample = X[:: 1 + len(X) // _RANKED_ROWS]
    kept = np.empty((0, len(sample)))
    for column in columns:
        ranks = rankdata(sample[:, column], nan_policy="omit")
        ranks = np.nan_to_num(ranks - (np.isfinite(ranks).sum() + 1) / 2)
        ranks /= np.linalg.norm(ranks) or 1
        if not (np.abs(kept @ ranks) > _COPY).any():
            kept = np.vstack([kept, ranks])
            yield column


def _value(column: Matrix, edges: Values, y: Labels) -> float:
    # A value on an edge has a bin of its own only if it fills a quantile, as in a flag.
    repeated = edges[1:][edges[1:] == edges[:-1]]
    cuts = np.unique(np.concatenate([edges, np.nextafter(repeated, -np.inf)]))
    bins = np.where(np.isnan(column), len(cuts) + 1, np.searchsorted(cuts, column))
    counts = np.bincount(2 * bins + y, minlength=2 * len(cuts) + 4).reshape(-1, 2)
    counts = counts[counts.any(axis=1)]
    # One more fraud and one more clean firm, spread as the rows are, keep the logarithm finite
    # without making a small bin look informative.
    smoothed = counts + counts.sum(axis=1, keepdims=True) / len(y)
    clean, fraud = (smoothed / smoothed.sum(axis=0)).T
    return float(((fraud - clean) * np.log(fraud / clean)).sum())
