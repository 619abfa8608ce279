"""A small invented panel with late filers, missing years and late announcements."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import polars as pl

from fraudml.home import Home
from fraudml.samples import due_date
from fraudml.warehouse.build import build_marts

# Each item is this share of total assets, give or take a half.
SHARES = {
    "cash": 0.1,
    "short_term_investments": 0.02,
    "receivables": 0.1,
    "other_receivables": 0.04,
    "prepayments": 0.02,
    "inventory": 0.1,
    "current_assets": 0.4,
    "long_term_investments": 0.05,
    "fixed_assets": 0.2,
    "goodwill": 0.05,
    "short_term_debt": 0.1,
    "payables": 0.05,
    "current_liabilities": 0.3,
    "long_term_debt": 0.1,
    "total_liabilities": 0.5,
    "equity": 0.5,
    "revenue": 0.8,
    "cost_of_sales": 0.25,
    "selling_expense": 0.05,
    "admin_expense": 0.05,
    "finance_expense": 0.01,
    "interest_income": 0.002,
    "operating_income": 0.07,
    "pretax_income": 0.06,
    "income_tax": 0.01,
    "net_income": 0.05,
    "cash_from_sales": 0.8,
    "operating_cash_flow": 0.05,
    "equity_issued": 0.03,
    "depreciation": 0.02,
    "audit_fee": 0.001,
}
# C15 is too small to be a peer group by itself.
INDUSTRIES = ["C27"] * 9 + ["C39"] * 6 + ["C15"] + ["I65"] * 4
CASE_COLUMNS = ["firm_id", "fiscal_year", "fraud_type", "revealed_on", "case_id"]


@dataclass(frozen=True)
class Market:
    reports: pl.DataFrame
    cases: pl.DataFrame | None = None

    def known_by(self, day):
        reports = self.reports.filter(pl.col("filed_on") <= day)
        downloaded = [column.name for column in reports if column.count()]
        return Market(reports[downloaded], self.cases.filter(pl.col("revealed_on") <= day))

    def build(self, folder, settings):
        home = Home(folder)
        home.extracts().mkdir()
        self.reports.write_csv(home.extracts() / "panel.csv")
        if self.cases is not None:
            cases = self.cases.with_columns(dataset=pl.lit("panel"))
            cases.write_csv(home.extracts() / "cases.csv")
        # dbt's parse cache holds for one path only, so every market is built in the same place.
        workshop = Home(folder.with_name("workshop"))
        workshop.folder.mkdir(exist_ok=True)
        build_marts(workshop, workshop.database, home.extracts(), settings)
        workshop.database.rename(home.database)
        return home


def statements(rng, firm_id, years):
    size = np.exp(rng.normal(21, 0.5))
    for year in years:
        assets = round(size * rng.uniform(0.9, 1.1), -7)
        items = {item: assets * share * rng.uniform(0.5, 1.5) for item, share in SHARES.items()}
        yield {"firm_id": firm_id, "fiscal_year": year, "total_assets": assets, **items}


def dated_market():
    rng = np.random.default_rng(0)
    reports, cases = [], []
    for number in range(120):
        firm_id, industry = f"F{number:03}", INDUSTRIES[number % len(INDUSTRIES)]
        for report in statements(rng, firm_id, range(2010, 2020)):
            year = report["fiscal_year"]
            delay = rng.choice([-40, -10, 0, 20, 90, 500], p=[0.3, 0.3, 0.24, 0.06, 0.06, 0.04])
            report |= {
                # A section and a column that only arrive late.
                "industry": "R" if number < 5 and year > 2017 else industry[0],
                "industry_detail": "R86" if number < 5 and year > 2017 else industry,
                "bonds_payable": 1e7 * rng.random() if year > 2017 else None,
                "filed_on": due_date(year) + timedelta(days=int(delay)),
                "equity_issued": report["equity_issued"] * rng.integers(2),
                "inventory": rng.choice([report["inventory"], 0.0, None], p=[0.9, 0.05, 0.05]),
            }
            if rng.random() > 0.05:
                reports.append(report)
            if number % 3 == 0 and year > 2010 and rng.random() < 0.2:
                revealed_on = date(year + 1, 1, 1) + timedelta(days=int(rng.integers(1500)))
                fraud_type = rng.choice(["P2501", "P2503", "P2504"])
                cases.append((firm_id, year, str(fraud_type), revealed_on, f"K{len(cases)}"))
    return Market(
        pl.DataFrame(reports, infer_schema_length=None),
        pl.DataFrame(cases, schema=CASE_COLUMNS, orient="row"),
    )


def patchy_market():
    """Undated flags, and firms that each lack a different set of items."""
    rng = np.random.default_rng(1)
    reports = []
    for number in range(300):
        keep = rng.choice([0.3, 0.9])
        items = [*SHARES, "total_assets", "directors", "independent_directors"]
        absent = {item: None for item in items if rng.random() > keep}
        for report in statements(rng, f"F{number:03}", range(2010, 2015)):
            year = report["fiscal_year"]
            report |= {
                "industry": ["食品", "Bob's / {{ 1 + 1 }}", "Retail", "retail"][number % 4],
                "is_fraud": None if year == 2014 else int(number < 20 and year in (2011, 2012)),
                "directors": int(rng.integers(7, 12)),
                "independent_directors": 3,
                "quick_ratio": 7.0 if number == 0 else None,
                "order": rng.random(),
            }
            reports.append(report | absent)
    return Market(pl.DataFrame(reports, infer_schema_length=None))
