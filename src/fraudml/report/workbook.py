"""The watchlists as a workbook that can be passed on as it is."""

import polars as pl

from fraudml.notices import INVENTED_DATA, NOT_AN_ACCUSATION
from fraudml.report.chapter import Chapter
from fraudml.report.wording import Words


def sheets(chapters: list[Chapter], words: Words) -> dict[str, pl.DataFrame]:
    """A sheet for each dataset's list, and one on how to read them."""
    found, about = {}, [NOT_AN_ACCUSATION[words.language]]
    for chapter in chapters:
        if chapter.listing is None:
            continue
        name, firms = words.name(chapter.info.dataset), chapter.listing.firms.summary
        found[name] = firms.select(
            column.alias(words(heading)) for heading, column in _columns(words).items()
        )
        if not chapter.listing.has_previous:
            found[name] = found[name].drop(words("places_risen"), words("new"))
        years = "–".join(map(str, firms["feature_year"].unique().sort()))
        year = words("calendar_year" if chapter.info.has_calendar else "masked_year", year=years)
        scope = {"firms": f"{firms.height:,}", "year": year, "as_of": firms["as_of"][0]}
        about += [words("scope", dataset=name, **scope), *chapter.notes]
    about.append(f"{words('probability')}: {words('probability_meaning')}")
    if chapters[0].info.is_invented:
        about.insert(0, INVENTED_DATA[words.language])
    return found | {words("about"): pl.DataFrame({words("title"): about})}


def _columns(words: Words) -> dict[str, pl.Expr]:
    yes = pl.lit(words("yes"))
    return {
        "rank": pl.col("rank"),
        "code": pl.col("firm_id"),
        "firm": pl.col("firm_name"),
        "industry": pl.col("industry_name"),
        "probability_percent": (100 * pl.col("probability")).round(1),
        "places_risen": pl.col("rank_change"),
        "new": pl.when(pl.col("rank_change").is_null()).then(yes),
        "sanctioned_before": pl.when("already_sanctioned").then(yes),
        "why": pl.col("top_reasons"),
    }
