"""Ranks over several metrics at once (Lessmann et al. 2015)."""

from collections.abc import Sequence

import polars as pl


def average_ranks(frame: pl.DataFrame, metrics: Sequence[str]) -> pl.DataFrame:
    """Add each metric's rank, 1 for the highest and shared in a tie, and their mean."""
    ranks = {
        f"{metric}_rank": pl.col(metric).rank("average", descending=True) for metric in metrics
    }
    return frame.with_columns(**ranks).with_columns(average_rank=pl.mean_horizontal(list(ranks)))


def best_first(ranked: pl.DataFrame) -> pl.DataFrame:
    """Order by average rank, then by AUROC."""
    return ranked.sort("average_rank", "auroc_rank", maintain_order=True)
