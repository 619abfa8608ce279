"""Where the study differs from the paper, and why."""

import numpy as np

from fraudml.evaluation.splits import MIN_FRAUDS
from fraudml.studies.lab import Lab
from fraudml.studies.segmented.candidates import CHEAP_ROWS, PAPER, Budget
from fraudml.studies.segmented.importance import MONOTONE
from fraudml.studies.segmented.split import Split, target_years
from fraudml.studies.study import Departure

_ALWAYS = (
    Departure(
        "Five folds of firm-years.",
        "Folds keep each firm whole.",
        "A fraud lasts for years, so a model can otherwise win by recognising the firm.",
    ),
    Departure(
        "The Youden threshold comes from the in-sample's own scores.",
        "It comes from out-of-fold or out-of-bag scores.",
        "A forest separates its training rows almost perfectly, which puts the threshold far too "
        "high. Accuracy is lower for it, and recall higher.",
    ),
    Departure(
        "Each window has 5,000 rows, even where a year has fewer than its share.",
        "A year gives what it has, and the size is reported.",
        "The paper asks for 2,500 rows from a year of 1,951.",
    ),
    Departure(
        "The window with the best average rank is used.",
        "That window is reported, and the longest within one standard error of its AUROC is used.",
        "Windows of equal size tie when nothing drifts, and a longer one has more rows to fit on.",
    ),
    Departure(
        "Preprocessing is learned once, from the whole in-sample.",
        "Each fit learns it from its own training rows.",
        "Held-out folds then have no part in it.",
    ),
    Departure(
        "scikit-learn's forest, and an exact SVM.",
        "A forest on 64 bins a feature, and above 5,000 rows a Nyström approximation of the SVM.",
        "The window search and the SVM's grid would otherwise take weeks.",
    ),
    Departure(
        "A feature's direction is read from its plot.",
        f"It is the sign of the rank correlation with its SHAP values, if that reaches {MONOTONE}.",
        "A rule gives the same answer every time.",
    ),
    Departure(
        "Five categories of features, by CSMAR file.",
        "The categories of the feature catalogue.",
        "They cover every dataset, and the features computed here.",
    ),
)


def departures(lab: Lab, split: Split, budget: Budget) -> list[Departure]:
    found = list(_ALWAYS)
    years = target_years(lab)
    if len(np.unique(years[split.post])) == 1:
        found.append(
            Departure(
                "The post-sample is the two newest years.",
                "It is the newest year.",
                "Two would leave too few frauds to train on.",
            )
        )
    if (spanned := len(np.unique(years[split.outside]))) > 2:
        found.append(
            Departure(
                "The out-sample spans two years.",
                f"It spans {spanned}.",
                f"The last two have under {MIN_FRAUDS} known frauds at the held-out firms.",
            )
        )
    return found if budget is PAPER else found + _economies(lab, budget)


def _economies(lab: Lab, budget: Budget) -> list[Departure]:
    search, reason = budget.search, f"The effort is {lab.effort}. Use --effort paper to lift this."
    ceilings = "; ".join(
        f"{estimator} " + ", ".join(f"{name} {most}" for name, most in limits.items())
        for estimator, limits in budget.ceilings.items()
    )
    changes = {
        "Whole grids, five folds and three seeds.": (
            f"{search.points} setting(s) of each grid, the paper's choice among them, in "
            f"{search.folds} folds of about {search.max_rows:,} rows at most; then {budget.seeds} "
            f"seed(s) on about {budget.max_rows:,} rows at most."
        ),
        "Up to 5,000 trees and 200 epochs.": f"At most: {ceilings}.",
        "The winner makes the window search and the learning curves.": (
            f"The best of {', '.join(budget.repeatable)} does."
        ),
        "Stage 3 trains on all the rows of a window.": (
            f"On about {budget.max_rows:,} at most, or {CHEAP_ROWS} times as many for those five. "
            "That takes away part of the general model's lead in size over an industry's."
        ),
        "100 repeats of each window.": (
            f"{budget.window_repeats} repeats of {budget.window_rows:,} rows and "
            f"{budget.repeated_trees} trees."
        ),
    }
    return [Departure(paper, here, reason) for paper, here in changes.items()]
