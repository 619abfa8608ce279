"""Goh et al. (2025): the best of 17 models, its training window, and models by segment."""

from fraudml.studies.segmented.method import load, run
from fraudml.studies.study import Study

STUDY = Study(
    name="segmented",
    title="Segmented models on optimal training windows",
    citation="Goh et al. (2025), Information 16(5), 397",
    run=run,
    load=load,
    lag=1,
    fraud_types=tuple(f"P25{code:02d}" for code in (1, 2, 3, 5, 7, 9, 10, 11, 12, 13, 14, 15)),
)
