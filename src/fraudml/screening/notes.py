"""What a run has to say about its own results, in English and Chinese."""

from typing import NamedTuple

from fraudml.screening.backtest import Backtest
from fraudml.screening.gate import Verdict
from fraudml.text import some


class Note(NamedTuple):
    note: str
    note_zh: str


def on_backtest(test: Backtest) -> list[Note]:
    notes = []
    if test.validation == "grouped_folds":
        notes.append(
            Note(
                "Too few years have enough known frauds to test on later ones, so the metrics "
                "come from folds grouped by firm. They can overstate how a forecast will do.",
                "已知舞弊足够的年度太少，无法用后续年度检验，因此指标来自按公司分组的交叉验证，"
                "可能高估实际预测效果。",
            )
        )
    if test.live and test.live.validation == "grouped_folds":
        notes.append(
            Note(
                "There is no earlier year to learn from, so each firm is scored by a model "
                "fitted on other firms of the same years.",
                "没有更早的年度可供学习，因此每家公司由基于同期其他公司拟合的模型评分。",
            )
        )
    routes = test.live.screener.routes if test.live else []
    fitted = (getattr(route.estimator, "estimator_", None) for route in routes)
    if not all(getattr(estimator, "converged_", True) for estimator in fitted):
        notes.append(
            Note(
                "The probit's chain has not converged. Raise n_sweeps under model.params.",
                "Probit 的抽样链尚未收敛，请调高 model.params 中的 n_sweeps。",
            )
        )
    return notes


def on_refusal(verdict: Verdict, scored_by_champion: str | None) -> Note:
    scorer, scorer_zh = (
        (f"The champion {scored_by_champion}", f"现任模型 {scored_by_champion} ")
        if scored_by_champion
        else ("The new model", "新模型")
    )
    return Note(
        f"The new model was not promoted: {verdict.reason}. {scorer} made this run's watchlist.",
        f"新模型未获采用：{verdict.reason_zh}。本次名单由{scorer_zh}生成。",
    )


def on_lost_features(lost: list[str]) -> Note:
    return Note(
        f"{len(lost)} of the champion's features, such as {lost[0]}, are no longer in the "
        "warehouse and count as missing.",
        f"现任模型的 {len(lost)} 个特征（如 {lost[0]}）已不在仓库中，按缺失处理。",
    )


def on_unranked(firms: list[str], year: int) -> Note:
    return Note(
        f"{len(firms):,} firm(s) are in the sample for {year - 1} but not for {year}, and are not "
        f"ranked: {some(firms)}. Unless they were delisted, download their reports.",
        f"{len(firms):,} 家公司（如 {firms[0]}）有 {year - 1} 年的样本而没有 {year} 年的，"
        "未参与排名。若非已退市，请补充下载其年报。",
    )


def on_unusable_champion(model_id: str, error: Exception) -> Note:
    return Note(
        f"The champion {model_id} could not score; `fraudml promote` can replace it. {error}",
        f"现任模型 {model_id} 无法评分，可用 `fraudml promote` 更换。{error}",
    )
