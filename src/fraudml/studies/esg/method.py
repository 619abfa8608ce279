"""The paper's indicators, models and split."""

from fraudml.arrays import Rows
from fraudml.settings import ModelSpec
from fraudml.studies.lab import Lab
from fraudml.studies.search import Candidate, Search
from fraudml.studies.study import Departure

TEST_SHARE = 0.4
INDICATORS = (
    "current_ratio",
    "quick_ratio",
    "inventory_turnover",
    "payables_turnover",
    "receivables_turnover",
    "receivables_to_revenue",
    "revenue_to_assets",
    "inventory_to_revenue",
    "equity_turnover",
    "ebit_to_assets",
    "return_on_invested_capital",
    "net_income_to_assets",
    "return_on_long_term_capital",
    "asset_growth",
    "independent_director_share",
    "directors_holding",
    "supervisors_holding",
    "top_ten_holding",
)

_XGBOOST_GRID: dict[str, list] = {"max_depth": [2, 3, 5], "learning_rate": [0.02, 0.05, 0.1]}
_MODELS: dict[str, tuple[str, dict[str, list]]] = {
    "XGBoost": ("xgboost", _XGBOOST_GRID),
    "SVM": ("svm", {"C": [0.1, 1, 10]}),
    "BP network": ("mlp", {"alpha": [0.01, 0.1, 1.0]}),
    "Random forest": ("forest", {"max_depth": [10, 25], "min_samples_leaf": [1, 3, 10]}),
    "GBDT": ("gbdt", {"max_depth": [2, 3, 5], "learning_rate": [0.02, 0.05, 0.1]}),
}

DEPARTURES = (
    Departure(
        "Does not list the indicators that it screened, and names 18 of the 22 that it kept",
        "Screens every feature but ESG down to at most 22, and also fits the 18 named ones",
        "The pool and the other four are not published.",
    ),
    Departure(
        "Screens and normalises before it splits",
        "Both are learned from each fit's training rows",
        "Screening on test labels inflates the test scores.",
    ),
    Departure(
        "Gives no grids and no rule for its threshold",
        "Small grids on AUROC over folds of whole firms, and Youden's threshold out of fold",
        "A firm's years are near copies, and frauds are too rare for a threshold of one half.",
    ),
    Departure(
        "Reads its operating points off the test curves",
        "Chooses thresholds on out-of-fold training scores and reports what they give on test rows",
        "A threshold chosen on the test rows flatters itself.",
    ),
    Departure(
        "Discusses one firm's ESG scores and never gives them to its model",
        "Fits the model with and without them on the same rows, and shows any firm",
        "Only a comparison can say whether ESG helps.",
    ),
)


def screened_candidates(lab: Lab, columns: Rows) -> list[Candidate]:
    return [
        Candidate(
            title,
            ModelSpec(name=name, recipe="minmax", selector="information_value"),
            grid,
            columns,
            most_rows(lab),
        )
        for title, (name, grid) in _MODELS.items()
    ]


def xgboost_on(lab: Lab, title: str, columns: Rows) -> Candidate:
    spec = ModelSpec(name="xgboost", recipe="minmax")
    return Candidate(title, spec, _XGBOOST_GRID, columns, most_rows(lab))


def most_rows(lab: Lab) -> int | None:
    return lab.pick(8000, 40_000, None)


def search(lab: Lab) -> Search:
    return lab.pick(Search(3, points=1, max_rows=4000), Search(5, 3, max_rows=15_000), Search(5))


def years_tested(lab: Lab) -> int:
    return lab.pick(2, 3, 5)
