"""Each stage's part of the report, with the sentences that sum it up."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field

import numpy as np
import polars as pl

from fraudml.report.paper import Figure, Section, Table
from fraudml.studies.comparison import judge
from fraudml.studies.lab import Lab
from fraudml.studies.scored import Training
from fraudml.studies.segmented import figures
from fraudml.studies.segmented.candidates import METRICS
from fraudml.studies.segmented.forecasts import Model
from fraudml.studies.segmented.selection import Selection
from fraudml.studies.segmented.split import GENERAL, Segment, Split, target_years
from fraudml.studies.segmented.windows import Windows

_NO_TYPES = "Fraud types are skipped: this dataset's label is one flag, which names no type."
_FRAUDS_TO_RANK_BY = 30
_HEADINGS = {
    "n_train": "Training rows",
    "standard_error": "AUROC's standard error",
    "gain_low": "Gain, 95% from",
    "gain_high": "Gain, 95% to",
}

Blocks = list[str | Table | Figure]


@dataclass(frozen=True)
class Stage:
    section: Section
    summary: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Choice:
    """What one fit under the time rules chose."""

    fit: str
    model: str
    was_searched: bool
    training: Training


def samples(lab: Lab, split: Split, parts: Sequence[Segment], skipped: Mapping[str, str]) -> Stage:
    named = {"in-sample": split.inside, "out-sample": split.outside, "post-sample": split.post}
    years, fraud = pl.col("target_year"), pl.col("is_fraud")
    rows = pl.concat(
        pl.DataFrame({"sample": name, "target_year": target_years(lab)[at], "is_fraud": lab.y[at]})
        for name, at in named.items()
    )
    counts = {"n": pl.len(), "n_fraud": fraud.sum(), "fraud_rate": fraud.mean()}
    counts["immature"] = years.is_in(lab.immature_years).any()
    span = {"first_year": years.min(), "last_year": years.max()}
    totals = rows.group_by("sample", maintain_order=True).agg(**span, **counts)
    by_year = rows.group_by("sample", years, maintain_order=True).agg(**counts)
    blocks: Blocks = [
        "Three quarters of the firms train the models. The other quarter, in the latest of those "
        "years, chooses among them. The newest years are used once, for the forecasts of stage 3. "
        "Years are those of the label.",
        Table("samples", "The three samples", totals),
        Table("samples_by_year", "The samples by year", by_year, shown=False),
    ]
    summary = [] if any(part.kind == "fraud type" for part in parts) else [_NO_TYPES]
    if parts:
        sizes = pl.DataFrame(
            {
                "kind": part.kind,
                "segment": part.name,
                "training_rows": len(part.among(split.inside)),
                "training_frauds": int(part.y[part.among(split.inside)].sum()),
                "post_rows": len(part.among(split.post)),
                "post_frauds": int(part.y[part.among(split.post)].sum()),
                "status": f"skipped: {skipped[part.name]}" if part.name in skipped else "modelled",
            }
            for part in parts
        )
        blocks.append(Table("segments", "Fraud types and industries", sizes))
    return Stage(Section("Samples and segments", [*blocks, *summary]), summary)


def candidates(selection: Selection) -> Stage:
    ranking, comparison = selection.ranking, selection.comparison
    runs = comparison.metrics()
    to_find = comparison.trials[0].holdout.test_labels.sum()
    sentence = (
        f"{selection.best} has the best average rank of {len(ranking)} candidates, "
        f"{ranking['average_rank'][0]:.2f}, with an AUROC of {ranking['auroc'][0]:.3f} on the "
        f"out-sample's {to_find} frauds."
    )
    if to_find < _FRAUDS_TO_RANK_BY:
        sentence += " With so few, the ranking is largely chance."
    if selection.stand_in != selection.best:
        sentence += (
            f" At this effort the faster {selection.stand_in} stands in for it in the window "
            "search and the learning curves."
        )
    if comparison.failed:
        sentence += f" Failed, and not ranked: {', '.join(comparison.failed)}."
    legend = (
        "LR is logistic regression, RF a forest, GB XGBoost, NN a network of two hidden layers and "
        "BRF a balanced forest. NO is plain, CSL cost-sensitive. Metrics are means over the seeds."
    )
    best = pl.col("model") == selection.best
    blocks: Blocks = [
        sentence,
        Table("candidates", "The candidates on the out-sample", ranking, legend, bold=best),
        Figure("candidates", "Each seed, and the mean", figures.candidates(runs, ranking)),
        Figure("candidate_ranks", "Average ranks", figures.candidate_ranks(ranking)),
        comparison.search_table(),
        Table("candidate_runs", "Each candidate and seed on the out-sample", runs, shown=False),
    ]
    return Stage(Section("Stage 1: the model", blocks), [sentence])


def windows(
    lab: Lab, split: Split, searched: Sequence[Segment], found: Mapping[str, Windows]
) -> Stage:
    years = target_years(lab)[split.inside]
    first, last = years.min(), years.max()

    def since(year: int) -> str:
        return f"{year}–{last}" if year < last else str(last)

    unsearched = "too few years, or frauds in the out-sample, to compare windows"
    chosen = pl.DataFrame(
        [
            (s.name, since(w.best), since(w.adopted), "searched")
            if (w := found.get(s.name))
            else (s.name, None, since(first), unsearched)
            for s in searched
        ],
        schema=dict.fromkeys(("segment", "best_ranked", "adopted", "status"), pl.String),
        orient="row",
    )
    sentence = (
        f"The general model trains on all the years ({since(first)}): there are {unsearched}."
    )
    if own := found.get(GENERAL):
        sentence = (
            f"The best-ranked training window is {since(own.best)}. The longest within one "
            f"standard error of it, {since(own.adopted)}, is adopted."
        )
    blocks: Blocks = [sentence, Table("windows", "The window of each model", chosen)]
    if found:
        rankings = pl.concat(_marked(name, search) for name, search in found.items())
        if own:
            blocks += _general_windows(rankings.filter(segment=GENERAL))
        blocks += [
            Figure("window_ranks", "Average rank by first year", figures.window_ranks(rankings)),
            Table("window_search", "Every window", rankings, headings=_HEADINGS, shown=False),
        ]
    return Stage(Section("Stage 2: the training window", blocks), [sentence])


def _marked(name: str, search: Windows) -> pl.DataFrame:
    marks = (
        pl.when(pl.col("first_year") == year).then(pl.lit(mark))
        for mark, year in (("best", search.best), ("adopted", search.adopted))
    )
    choice = pl.concat_str(marks, separator=", ", ignore_nulls=True)
    return search.ranking.select(pl.lit(name).alias("segment"), pl.all(), choice=choice)


def _general_windows(ranking: pl.DataFrame) -> Blocks:
    columns = ("first_year", "n_train", "repeats", *METRICS, "standard_error", "average_rank")
    return [
        Table(
            "general_windows",
            "The general model's windows on the out-sample",
            ranking.select(*columns, "choice"),
            "Means over the repeats. The standard error is DeLong's, with a firm's years together.",
            _HEADINGS,
            bold=pl.col("choice").str.contains("adopted"),
        ),
        Figure(
            "window_metrics",
            "The general model by first year",
            figures.window_metrics(ranking),
            "The band is one standard deviation over the repeats.",
        ),
    ]


def forecasts(lab: Lab, general: Model, results: pl.DataFrame, curves: pl.DataFrame) -> Stage:
    labels = general.holdout.test_labels
    overall = judge(labels, general.result.scores, general.result.threshold)
    row = {"n": len(labels), "n_fraud": int(labels.sum()), **overall}
    young = np.isin(target_years(lab)[general.holdout.test], lab.immature_years).any()
    post = "the immature post-sample" if young else "the post-sample"
    summary = [
        f"On {post}, with {row['n_fraud']:,} known frauds in {len(labels):,} firm-years, "
        f"the general model has an AUROC of {overall['auroc']:.3f}."
    ]
    blocks: Blocks = [Table("general", f"The general model on {post}", pl.DataFrame([row]))]
    if results.is_empty():
        summary.append("No segment has enough frauds for a model of its own.")
        return Stage(Section("Stage 3: forecasts", [*summary, *blocks]), summary)
    note = (
        "GM is the general model and SM the segment's own. The verdict counts metrics, as in the "
        "paper. The gain is SM's AUROC less GM's: where its interval includes 0, it may be chance."
    )
    title = f"General against segmented models on {post}"
    blocks.append(Table("verdicts", title, results, note, _HEADINGS))
    for (kind,), own in results.group_by("kind", maintain_order=True):
        wins, clear = (own["verdict"] == "SM").sum(), (own["gain_low"] > 0).sum()
        summary.append(
            f"By {kind}, the segment's own model wins in {wins} of {len(own)}, and its AUROC is "
            f"higher beyond chance in {clear}."
        )
        name = f"verdicts_by_{kind.replace(' ', '_')}"
        blocks.append(Figure(name, f"The two models by {kind}", figures.contests(own)))
    if not curves.is_empty():
        title = "Industries at equal training size"
        largest = curves.filter(pl.col("n_train") == pl.col("n_train").max().over("segment"))
        equal = largest.group_by("segment", "n_train", maintain_order=True).agg(
            auroc_gm=pl.col("auroc").filter(model="GM").first(),
            auroc_sm=pl.col("auroc").filter(model="SM").first(),
        )
        blocks += [
            Figure("learning_curves", title, figures.learning_curves(curves)),
            Table("equal_size", title, equal, headings=_HEADINGS),
            Table("learning_curves", "Learning curves", curves, headings=_HEADINGS, shown=False),
        ]
    return Stage(Section("Stage 3: forecasts", [" ".join(summary), *blocks]), summary)


def time_rules(choices: Sequence[Choice]) -> Stage:
    rows = [
        {"fit": c.fit, "model": c.model, "was_searched": c.was_searched, **asdict(c.training)}
        for c in choices
    ]
    blocks: Blocks = [
        "For the result at the top of this report, stages 1 and 2 are run again inside each fit, "
        "on the frauds that were known then, and the choice is refitted on all firms.",
        Table(
            "choices",
            "What each fit chose",
            pl.DataFrame(rows),
            "With too few known frauds to search, the paper's own winner is used.",
            _HEADINGS,
        ),
    ]
    return Stage(Section("Choices under the time rules", blocks))
