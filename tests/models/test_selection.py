import numpy as np
import pytest

from fraudml.models.registry import make_estimator
from fraudml.models.selection import FeatureVote, InformationValue
from fraudml.settings import ModelSpec


def planted(n=800):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, 16)).astype(np.float32)
    return X, (X[:, 3] - X[:, 9] + 0.5 * rng.normal(size=n) > 1.5).astype(int)


def test_five_voters_each_name_a_quarter_and_agree_on_the_signal():
    vote = FeatureVote().fit(*planted())
    assert vote.ballots_.sum(axis=1).tolist() == [4] * 5
    assert vote.votes_[[3, 9]].tolist() == [5, 5]
    assert vote.sources_.tolist() == np.flatnonzero(vote.votes_ >= 4).tolist()


def test_the_most_voted_stay_when_none_has_enough_votes():
    assert {3, 9} <= set(FeatureVote(min_votes=6).fit(*planted(300)).sources_)


@pytest.mark.parametrize(("marked", "other"), [(1, 0), (0, 1), (np.nan, 7)])
def test_information_value_by_hand(marked, other):
    # The marked rows hold 5% of the clean firms and 40% of the frauds.
    counts = [5000, 95000, 4000, 6000]
    column = np.repeat([marked, other, marked, other], counts).astype(np.float32)
    expected = (0.4 - 0.05) * np.log(0.4 / 0.05) + (0.6 - 0.95) * np.log(0.6 / 0.95)
    screen = InformationValue().fit(column[:, None], np.repeat([0, 0, 1, 1], counts))
    assert screen.values_[0] == pytest.approx(expected, rel=1e-3)


def test_information_value_keeps_the_best_up_to_its_limit():
    assert InformationValue(max_features=2).fit(*planted()).sources_.tolist() == [3, 9]
    assert len(InformationValue(threshold=99).fit(*planted()).sources_) == 1


@pytest.mark.parametrize("selector", ["vote", "information_value"])
def test_a_selected_column_traces_back_to_its_input(selector):
    X, y = planted(400)
    X[:, 0] = np.nan
    spec = ModelSpec(name="logistic", recipe="voting", selector=selector)
    model = make_estimator(spec, seed=0).fit(X, y)
    assert {3, 9} <= set(model.sources_)
    for prepared, source in zip(model.prepare(X).T, model.sources_, strict=True):
        assert np.corrcoef(prepared, X[:, source])[0, 1] == pytest.approx(1)


def test_information_value_passes_over_another_form_of_the_same_ratio():
    X, y = planted()
    X[:, 4], X[:, 5] = np.exp(X[:, 3]), -X[:, 3]
    X[:80, 3:6] = np.nan
    kept = set(InformationValue(max_features=3).fit(X, y).sources_)
    assert 9 in kept and len(kept & {3, 4, 5}) == 1
