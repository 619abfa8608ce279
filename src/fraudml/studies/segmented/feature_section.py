"""The report's section on what each model looks at."""

from collections.abc import Sequence

import polars as pl

from fraudml.report.paper import Figure, Section, Table
from fraudml.studies.lab import Lab
from fraudml.studies.segmented import figures
from fraudml.studies.segmented.forecasts import Model
from fraudml.studies.segmented.importance import PERCENTILES, category_counts, top_features
from fraudml.studies.segmented.sections import Blocks, Stage
from fraudml.studies.segmented.split import GENERAL

_FEATURED = 7


def feature_section(lab: Lab, models: Sequence[Model], results: pl.DataFrame) -> Stage:
    """Every model's top features are stored. Those that beat the general one are shown."""
    found = {model.segment.name: model.result for model in models}
    top = top_features(lab.samples, lab.language, found)
    leading = top.filter(segment=GENERAL)["label"].head(3)
    if leading.is_empty():
        return Stage(Section("Stage 3: top features", ["The general model uses no feature."]))
    featured = [GENERAL]
    if not results.is_empty():
        winners = results.filter(verdict="SM").sort("gain_low", descending=True)
        featured += winners["segment"].head(_FEATURED).to_list()
    label = pl.col(f"label_{lab.language}")
    distinct = (
        pl.when(label.is_unique()).then(label).otherwise(pl.format("{} ({})", label, "feature"))
    )
    labels = lab.samples.catalog.select(distinct).to_series().to_list()
    curves = pl.concat(_dependence(lab, model, labels) for model in models)
    shared = curves.filter(
        pl.col("segment").is_in(featured),
        pl.col("feature").is_in(top.filter(segment=GENERAL)["feature"].to_list()),
    )
    counts = category_counts(top, sorted(set(lab.samples.catalog["category"])))
    headings = {"importance": "Mean absolute SHAP", "forest_rank": "Rank by the trees' importance"}
    sentence = f"The general model's top features are: {'; '.join(leading)}."
    blocks: Blocks = [
        f"{sentence} Beside it are shown the segments whose own model won.",
        Table(
            "categories",
            "The top ten features by category",
            counts,
            "Distance is the sum of the absolute differences from the general model's counts.",
        ),
        Figure(
            "beeswarms",
            "SHAP values of the top features",
            figures.beeswarms({name: found[name] for name in featured}, labels),
            "A dot is a post-sample firm-year. Grey is a missing value.",
        ),
        Table(
            "featured",
            "The top ten features",
            top.filter(pl.col("segment").is_in(featured)),
            "The workbook has those of every segment.",
            headings,
            bold=pl.col("rank") == 1,
        ),
        Figure(
            "dependence",
            "Partial dependence on the general model's top features",
            figures.dependence(shared),
            "The change in the mean score as a feature goes from its 5th to its 95th percentile. "
            "A segment appears where it shares the feature.",
        ),
        Table("top_features", "Every model's top features", top, "", headings, shown=False),
        Table("dependence", "Partial dependence", curves, shown=False),
    ]
    return Stage(Section("Stage 3: top features", blocks), [sentence])


def _dependence(lab: Lab, model: Model, labels: list[str]) -> pl.DataFrame:
    found, features = model.result, lab.samples.features
    return pl.DataFrame(
        [
            (model.segment.name, features[column], labels[column], *point)
            for column, grid, scores in zip(
                found.top, found.grid.T, found.dependence.T, strict=True
            )
            for point in zip(PERCENTILES.tolist(), grid.tolist(), scores.tolist(), strict=True)
        ],
        schema=dict.fromkeys(("segment", "feature", "label"), pl.String)
        | {"percentile": pl.Int64, "value": pl.Float64, "score": pl.Float64},
        orient="row",
    )
