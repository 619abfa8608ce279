"""RUSBoost that does not give up at its first unlucky sample."""

from contextlib import suppress
from typing import Any, Self

import numpy as np
from imblearn.ensemble import RUSBoostClassifier
from sklearn import config_context
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import check_array

from fraudml.arrays import Matrix, Values
from fraudml.errors import FraudmlError
from fraudml.models.base import Labels

_DRAWS_PER_ROUND = 20
# As many inputs as Bao et al. had. Trying hundreds at every split would take many minutes.
_MOST_TRIED = 28


class RusBoost(RUSBoostClassifier):
    """Boosting on undersampled rows. `n_trees_kept_` is how many rounds it lasted.

    imbalanced-learn stops silently at the first tree that is no better than chance, which with
    few frauds is often the first or second. Here such a round draws its rows again.
    """

    def fit(self, X: Matrix, y: Labels, sample_weight: Values | None = None) -> Self:
        # The trees of Bao et al. (2020), unless the frauds are too few to fill such leaves.
        self.leaf_size_ = int(np.clip(np.bincount(y).min() // 2, 1, 5))
        X = check_array(X, dtype=np.float32)
        # Checked once above, not three times in every round.
        with config_context(assume_finite=True):
            super().fit(X, y, sample_weight)
        self.n_trees_kept_ = len(self.estimators_)
        if not self.n_trees_kept_:
            raise FraudmlError("RUSBoost found no tree better than chance. Choose another model.")
        # Scoring needs neither, and they would triple the stored model.
        del self.samplers_, self.pipelines_, self.base_sampler_
        return self

    def _validate_estimator(self) -> None:
        super()._validate_estimator()
        if self.estimator is None:
            # The library's stumps stop within three rounds.
            self.estimator_ = DecisionTreeClassifier(
                min_samples_leaf=self.leaf_size_, max_features=min(self.n_features_in_, _MOST_TRIED)
            )

    def _boost(self, *round_: Any) -> tuple[Any, Any, Any]:
        for _ in range(_DRAWS_PER_ROUND):
            # A useless first tree raises; a useless later one returns no weights.
            with suppress(ValueError):
                outcome = super()._boost(*round_)
                if outcome[0] is not None:
                    return outcome
        return None, None, None
