import pytest
from playwright.sync_api import expect

from fraudml.notices import INVENTED_DATA, NOT_AN_ACCUSATION
from tests.report.reports import HOSTILE, written

PHONE = (360, 740)
LIST = "article:visible [data-part=watchlist]"
NAMES = f"{LIST} tbody a"


def names(db, where="true", order="rank", table="watchlist"):
    sql = f"select firm_name from results.{table} where dataset = 'csmar' and {where}"
    return [name for (name,) in db.rows(f"{sql} order by {order}, rank, firm_id limit 20")]


def overflows(page, selector):
    return page.locator(selector).evaluate("e => e.scrollWidth > e.clientWidth")


def test_the_first_screen_says_who_why_what_changed_and_how_far_to_trust(visit, report, db):
    page = visit(report)
    top = db.query("from results.watchlist where dataset = 'csmar'").row(0, named=True)
    rates = dict(
        db.rows(
            "select metric, 100 * value from results.metrics "
            "where model_id = ? and slice = 'all' and target_year is null",
            [top["model_id"]],
        )
    )
    entered = db.value(
        "select count(*) from results.movers where movement = 'entered' and dataset = 'csmar'"
    )
    for text in [
        top["firm_name"],
        top["top_reasons"],
        f"Of the top 5% in past years, {rates['precision_at_5']:.0f} in 100 were later sanctioned, "
        f"against {rates['base_rate']:.0f} in 100 overall.",
        f"{entered} entered the top 5%",
        "immature years",
        INVENTED_DATA["en"],
        NOT_AN_ACCUSATION["en"],
    ]:
        expect(page.get_by_text(text).first).to_be_in_viewport(ratio=1)
    expect(page.locator("article:visible figure svg")).to_have_count(6)


def test_search_filters_and_sorting_agree_with_sql(visit, report, db):
    page = visit(report)
    tools, shown = page.locator(LIST), page.locator(NAMES)
    expect(shown).to_have_text(names(db))
    tools.get_by_role("button", name="Change").click()
    expect(shown).to_have_text(names(db, order="rank_change desc"))
    tools.get_by_role("button", name="Rank").click()
    tools.get_by_label("Never sanctioned for fraud").check()
    expect(shown).to_have_text(names(db, "not already_sanctioned"))
    manufacturing = db.value("select label_en from reference.industries where industry = 'C'")
    tools.get_by_label("Industry").select_option(manufacturing)
    chosen = "not already_sanctioned and industry = 'C'"
    expect(shown).to_have_text(names(db, chosen))
    omission = db.value("select label_en from marts.fraud_types where fraud_type = 'P2505'")
    tools.get_by_label("Fraud type").select_option(omission)
    chosen += " and target = 'P2505'"
    expect(shown).to_have_text(names(db, chosen, table="watchlist_by_type"))
    tools.get_by_role("searchbox").fill(" ００５０１")
    chosen += " and firm_id like '%00501%'"
    expect(shown).to_have_text(names(db, chosen, table="watchlist_by_type"))
    tools.get_by_role("searchbox").fill("no such firm")
    expect(tools.get_by_role("status")).to_have_text("No firm matches.")


def test_a_firm_opens_from_the_list_and_from_its_address(visit, report, db):
    firm, name, probability = db.rows(
        "select firm_id, firm_name, probability from results.watchlist "
        "where dataset = 'csmar' and already_sanctioned"
    )[0]
    page = visit(report, f"#csmar/{firm}")
    view = page.get_by_role("dialog", name=name)
    expect(view.locator(".stats")).to_contain_text(f"{probability:.1%}")
    expect(view.locator("h3")).to_contain_text(
        ["Reasons", "Score history", "By fraud type", "Key figures", "Enforcement", "ESG against"]
    )
    announced = db.value("select min(revealed_on) from marts.labels where firm_id = ?", [firm])
    expect(view).to_contain_text(str(announced))
    page.keyboard.press("Escape")
    expect(page).to_have_url(report.as_uri() + "#csmar")
    page.locator(NAMES, has_text=name).click()
    expect(view).to_be_visible()


def test_markup_stays_text_and_masked_years_stay_numbers(visit, report):
    page = visit(report)
    page.get_by_role("link", name="Panel", exact=True).click()
    chapter = page.locator("article:visible")
    expect(chapter.locator("h1")).to_have_text("Fraud watchlist for year 2")
    expect(chapter.locator(".claim")).to_contain_text("too few years")
    expect(chapter).to_contain_text("labels have no date")
    chapter.get_by_role("searchbox").fill("<script>")
    page.locator(NAMES).click()
    expect(page.locator("dialog h1")).to_have_text(HOSTILE)
    expect(page.locator("dialog")).to_contain_text("<img src=x>")
    expect(page.locator("dialog")).to_contain_text("Date unknown")
    expect(page.locator("img, b:text-is('odd')")).to_have_count(0)


def test_a_dataset_without_a_watchlist_says_why(visit, report):
    page = visit(report)
    page.get_by_role("link", name="TEJ").click()
    expect(page.locator("article:visible h1")).to_have_text("No watchlist for TEJ")
    expect(page.locator("article:visible")).to_contain_text("Not retrained")


@pytest.mark.parametrize("language", ["en", "zh"])
def test_it_fits_a_phone(visit, report, db, tmp_path, language):
    page = visit(report if language == "en" else written(db, tmp_path, language), size=PHONE)
    expect(page.get_by_text(NOT_AN_ACCUSATION[language]).first).to_be_in_viewport()
    assert not overflows(page, "html")
    page.locator(NAMES).first.click()
    expect(page.locator("dialog .reason").first).to_be_in_viewport()
    assert not overflows(page, "dialog")


def test_five_thousand_firms_keep_one_page_in_the_document(visit, copy, tmp_path):
    for table in ["marts.firm_years", "results.predictions", "results.contributions"]:
        copy.rows(f"""
            insert into {table}
            select original.* replace (firm_id || '-' || range as firm_id)
            from {table} as original, range(40) where regexp_full_match(firm_id, '(00|61)\\d+')
        """)
    total = copy.value("select count(*) from results.watchlist where dataset = 'csmar'")
    report = written(copy, tmp_path)
    assert total > 5000
    assert report.stat().st_size < 4e6
    tools = visit(report).locator(LIST)
    tools.get_by_role("button", name="Next").click()
    expect(tools.get_by_role("status")).to_have_text(f"21–40 of {total:,}")
    expect(tools.locator("tbody tr")).to_have_count(20)
    tools.get_by_role("searchbox").fill("005001-39")
    expect(tools.locator("tbody tr")).to_have_count(1)
