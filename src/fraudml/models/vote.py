"""Hard and soft votes."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, clone

from fraudml.arrays import Matrix, Values
from fraudml.models.base import FraudClassifier, Labels


def soft_vote(scores: Sequence[Values]) -> Values:
    """The members' mean score."""
    return np.mean(scores, axis=0)


def hard_vote(scores: Sequence[Values]) -> Values:
    """A score above one half exactly where most members say fraud. A tie says clean.

    Firms with as many votes are ordered by their mean score.
    """
    votes = (np.asarray(scores) > 0.5).sum(axis=0)
    majority = len(scores) // 2 + 1
    return (votes + soft_vote(scores)) / (2 * majority)


class Vote(FraudClassifier):
    def __init__(self, members: Sequence[BaseEstimator] = (), hard: bool = False) -> None:
        self.members = members
        self.hard = hard

    def fit(self, X: Matrix, y: Labels, sample_weight: Values | None = None) -> Self:
        options = {} if sample_weight is None else {"sample_weight": sample_weight}
        self.n_features_in_ = X.shape[1]
        self.members_ = [clone(member).fit(X, y, **options) for member in self.members]
        return self

    def fraud_score(self, X: Matrix) -> Values:
        scores = [member.predict_proba(X)[:, 1] for member in self.members_]
        return hard_vote(scores) if self.hard else soft_vote(scores)
