"""Each category of features by its principal components, correlations and distributions."""

from dataclasses import dataclass
from functools import cached_property

import altair as alt
import numpy as np
import polars as pl
from sklearn.decomposition import PCA

from fraudml.arrays import Mask, Matrix
from fraudml.models.preprocessing import Preprocessor, Winsorise
from fraudml.report.paper import Chart, Figure, Section, Table
from fraudml.studies.charts import QUANTILES, boxes
from fraudml.studies.holdouts import Holdout
from fraudml.studies.lab import Lab

_LEADING = 5
_NEAR_COPY = 0.95
_POINTS_A_CLASS = 120
_CLASS = alt.Color("outcome:N", title=None, scale=alt.Scale(domain=["clean", "fraud"]))


@dataclass(frozen=True)
class _Category:
    name: str
    X: Matrix
    """Winsorised and standardised."""
    catalog: pl.DataFrame
    pca: PCA

    @cached_property
    def leading(self) -> list[int]:
        """The features that weigh most in the components, less near copies of a weightier one."""
        weight = self.pca.explained_variance_ @ self.pca.components_**2
        copies = np.abs(np.corrcoef(self.X, rowvar=False)) > _NEAR_COPY
        chosen: list[int] = []
        for column in np.argsort(-weight, kind="stable").tolist():
            if not copies[column, chosen].any():
                chosen.append(column)
        return chosen[:_LEADING]


def features_section(lab: Lab, holdout: Holdout) -> Section:
    title, y = "The features by category", holdout.train_labels
    categories = _categories(lab, lab.samples.X[holdout.train])
    if not categories:
        return Section(title, ["No category has two features that vary, so there is no PCA."])
    loadings = pl.concat(_loadings(category, y) for category in categories)
    correlations = pl.concat(map(_correlations, categories))
    shares = [(c.name, c.catalog.height, *c.pca.explained_variance_ratio_) for c in categories]
    points = pl.concat(_points(category, y, lab.seed) for category in categories)
    spreads = pl.concat(_spreads(category, y) for category in categories)
    return Section(
        title,
        [
            "Training rows only, winsorised at 1% and standardised. A category's leading features "
            "are those that weigh most in its first two principal components, which are found "
            "without the labels. Near copies of another are passed over, and amounts in currency "
            "are left out: they would only measure size.",
            Table(
                "components",
                "Variance explained by the principal components",
                pl.DataFrame(shares, ["category", "features", "first", "second"], orient="row"),
            ),
            Figure(
                "components",
                "Firm-years on the first two components",
                _scatter(points),
                f"Up to {_POINTS_A_CLASS} rows of each class, drawn at random.",
            ),
            Table(
                "loadings",
                "The leading features",
                loadings,
                "The gap is the frauds' mean less the clean rows', in standard deviations.",
                {"first": "First loading", "second": "Second loading"},
            ),
            Figure("correlations", "Correlations of the leading features", _heat(correlations)),
            Table(
                "correlations", "Correlations of the leading features", correlations, shown=False
            ),
            Figure(
                "features",
                "The leading features in clean and fraud years",
                _boxes(spreads),
                "Quartiles, with whiskers at the 5th and 95th percentiles.",
            ),
        ],
    )


def _categories(lab: Lab, X: Matrix) -> list[_Category]:
    scaled = Preprocessor("zscore").fit_transform(Winsorise().fit_transform(X))
    catalog = (
        lab.samples.catalog.select("category", "feature", label=f"label_{lab.language}")
        .with_row_index("position")
        .filter(pl.Series(scaled.any(axis=0)), lab.samples.catalog["kind"] != "amount")
    )
    categories = []
    for (name,), own in catalog.sort("category", "position").group_by(
        "category", maintain_order=True
    ):
        if own.height >= 2:
            columns = scaled[:, own["position"]]
            pca = PCA(2, svd_solver="covariance_eigh").fit(columns.astype(np.float64))
            categories.append(_Category(str(name), columns, own.drop("position"), pca))
    return categories


def _loadings(category: _Category, y: Mask) -> pl.DataFrame:
    first, second = category.pca.components_
    gap = category.X[y].mean(axis=0, dtype=float) - category.X[~y].mean(axis=0, dtype=float)
    return category.catalog.with_columns(first=first, second=second, gap=gap)[category.leading]


def _correlations(category: _Category) -> pl.DataFrame:
    features = category.catalog[category.leading]
    r = np.corrcoef(category.X[:, category.leading], rowvar=False)
    return features.join(
        features.select(other="feature"), how="cross", maintain_order="left_right"
    ).with_columns(r=r.ravel())


def _points(category: _Category, y: Mask, seed: int) -> pl.DataFrame:
    generator = np.random.default_rng(seed)
    drawn = [generator.permutation(np.flatnonzero(side))[:_POINTS_A_CLASS] for side in (~y, y)]
    rows = np.concatenate(drawn)
    first, second = category.pca.transform(category.X[rows]).T
    outcome = np.where(y[rows], "fraud", "clean")
    return pl.DataFrame(
        {"category": category.name, "outcome": outcome, "first": first, "second": second}
    )


def _spreads(category: _Category, y: Mask) -> pl.DataFrame:
    parts = []
    for outcome, side in (("clean", ~y), ("fraud", y)):
        levels = np.quantile(category.X[side][:, category.leading], [*QUANTILES.values()], axis=0)
        quantiles = dict(zip(QUANTILES, levels, strict=True))
        features = category.catalog[category.leading]
        parts.append(features.with_columns(outcome=pl.lit(outcome), **quantiles))
    return pl.concat(parts)


def _scatter(points: pl.DataFrame) -> Chart:
    dots = alt.Chart(points, width=190, height=150).mark_circle(size=18, opacity=0.65)
    return (
        dots.encode(alt.X("first:Q", title="First"), alt.Y("second:Q", title="Second"), _CLASS)
        .facet(alt.Facet("category:N", title=None), columns=3)
        .resolve_scale(x="independent", y="independent")
    )


def _heat(correlations: pl.DataFrame) -> Chart:
    cells = alt.Chart(correlations, width=160, height=130).encode(
        alt.X("other:N", sort=None, axis=None),
        alt.Y("feature:N", sort=None, title=None, axis=alt.Axis(labelLimit=190)),
    )
    shade = alt.Color("r:Q", scale=alt.Scale(scheme="redblue", domain=[-1.6, 1.6]), legend=None)
    matrix = cells.mark_rect().encode(shade) + cells.mark_text(size=10).encode(
        alt.Text("r:Q", format=".2f")
    )
    panels = matrix.facet(alt.Facet("category:N", title=None), columns=2)
    return panels.resolve_scale(x="independent", y="independent")


def _boxes(spreads: pl.DataFrame) -> Chart:
    base = alt.Chart(spreads, width=170, height=150).encode(
        alt.Y("feature:N", sort=None, title=None, axis=alt.Axis(labelLimit=190)),
        alt.YOffset("outcome:N"),
    )
    drawn = boxes(base, _CLASS, size=9, title="Standard deviations")
    return drawn.facet(alt.Facet("category:N", title=None), columns=2).resolve_scale(
        y="independent", yOffset="independent"
    )
