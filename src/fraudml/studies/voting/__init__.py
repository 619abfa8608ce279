"""Feature selection by vote, SMOTE, and XGBoost in a vote with other models."""

from fraudml.errors import FraudmlError
from fraudml.evaluation.metrics import auroc
from fraudml.studies.holdouts import random_holdout
from fraudml.studies.lab import Lab
from fraudml.studies.out_of_time import across_time
from fraudml.studies.search import Search
from fraudml.studies.study import Departure, Findings, Study, Winner, on_fewer_rows
from fraudml.studies.verdicts import against_always_clean
from fraudml.studies.voting.models import hold_contest
from fraudml.studies.voting.report import pairs_section, results_section, smote_section
from fraudml.studies.voting.selection import selection_section

_TEST_SHARE = 0.3

DEPARTURES = (
    Departure(
        "Applies SMOTE to the test rows too.",
        "Applies SMOTE to training rows only, inside each fold.",
        "Invented frauds in a test set say nothing about real ones.",
    ),
    Departure(
        "Counts clean firms as the positive class.",
        "Counts fraud as positive, and also shows the paper's reading.",
        "Its forest, at 98.97% accuracy, finds 0 of 55 frauds.",
    ),
    Departure(
        "Fills, scales and selects features before it splits.",
        "Learns all three from training rows, and votes again for each fold and year.",
        "Features chosen with the test labels flatter the test result.",
    ),
    Departure(
        "Gives one number for each point-biserial correlation.",
        "Gives both r and its p-value.",
        "Its values, up to 0.989 at a fraud rate of 1%, look like p-values.",
    ),
    Departure(
        "Searches over folds of rows, and picks its best vote on the test rows.",
        "Keeps each firm in one fold, and picks the vote by its AUROC over folds.",
        "A firm's years are near copies, and a choice made on test rows flatters them.",
    ),
    Departure(
        "Searches over two logistic solvers.",
        "Uses liblinear.",
        "Only liblinear fits both penalties, and the solver does not change the model.",
    ),
    Departure(
        "Fits an exact kernel SVM.",
        "Approximates the kernel above 5,000 training rows.",
        "The exact fit takes time quadratic in the rows.",
    ),
    Departure(
        "Votes on the contest's raw columns.",
        "Votes on every feature of the dataset, including ratios and yearly changes.",
        "The study runs on any dataset, through its feature table.",
    ),
)


def run(lab: Lab) -> Findings:
    search = lab.pick(
        Search(folds=2, points=3, max_rows=2500),
        Search(folds=5, points=8, max_rows=5000),
        Search(folds=5),
    )
    whole, most_rows = random_holdout(lab, _TEST_SHARE, lab.seed), lab.pick(5000, 20_000, None)
    holdout = whole.capped(most_rows, lab.seed)
    contest = hold_contest(lab, "Paper's split", holdout, search)
    if not contest.pairs.trials:
        raise FraudmlError(f"No vote could be formed. These fits failed: {contest.singles.failed}")
    later = across_time(
        lab,
        lambda title, rows: (
            hold_contest(lab, title, rows.capped(most_rows, lab.seed), search).everyone
        ),
    )
    best = max(contest.pairs.trials, key=lambda pair: pair.cv_auroc)
    return Findings(
        summary=[
            f"Five voters kept {len(contest.selection.kept)} of {len(lab.samples.features):,} "
            "features.",
            f'The best vote over the training folds is "{best.name}", with AUROC '
            f"{auroc(holdout.test_labels, best.scores):.3f} on the paper's split.",
            against_always_clean(contest.singles),
        ],
        sections=[
            selection_section(lab, holdout, contest.selection),
            smote_section(lab, holdout, contest.singles),
            results_section(holdout, contest),
            pairs_section(lab, holdout, contest),
        ],
        departures=[*DEPARTURES, *on_fewer_rows(lab.effort, len(holdout.train), len(whole.train))],
        scored=[*contest.everyone.scored(lab), *later],
        winner=Winner(best.spec),
    )


STUDY = Study(
    name="voting",
    title="Feature votes, SMOTE and voting classifiers",
    citation=(
        "“Financial Fraud Detection and Prediction in Listed Companies Using SMOTE and Machine "
        "Learning Algorithms”"
    ),
    run=run,
    lag=0,
    prefers="tipdm",
)
