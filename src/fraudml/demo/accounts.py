"""Statements that add up, with the marks that each scheme leaves in them."""

from collections import defaultdict

import numpy as np

from fraudml.demo.design import Design, Grid
from fraudml.demo.firms import Firms, wander

Items = dict[str, Grid]

WORKING_ASSETS = (
    "notes_receivable",
    "receivables",
    "prepayments",
    "other_receivables",
    "inventory",
)
LONG_ASSETS = (
    "long_term_investments",
    "fixed_assets",
    "construction_in_progress",
    "intangible_assets",
    "goodwill",
)
WORKING_LIABILITIES = ("notes_payable", "payables", "advance_receipts", "taxes_payable")


def draw_accounts(design: Design, firms: Firms, fraud: Items, rng: np.random.Generator) -> Items:
    """Every statement item. `fraud` is each scheme's strength."""
    items = _operations(design, firms, fraud, rng)
    _distort(items, design, firms, fraud)
    items |= _financing(items, firms, fraud, rng)
    return items | _totals(items)


def _sum(items: Items, names: tuple[str, ...]) -> Grid:
    return np.sum([items[name] for name in names], axis=0)


def _change(values: Grid) -> Grid:
    return np.diff(values, axis=0, prepend=values[:1])


def _operations(design: Design, firms: Firms, fraud: Items, rng: np.random.Generator) -> Items:
    """The honest business: sales, costs, and the assets and credit that they need."""
    economy = rng.normal(0.06, 0.03, (design.shape[0], 1))
    growth = economy + 0.05 * firms.ambition - 0.04 * firms.distress
    size = rng.normal(20.5, 1.1, design.firms)
    revenue = np.exp(size + np.cumsum(growth + rng.normal(0, 0.1, design.shape), axis=0))

    def share(typical: float | Grid, spread: float, memory: float = 0.95) -> Grid:
        return revenue * typical * np.exp(spread * wander(rng, design.shape, memory))

    margin = firms.column("margin")
    plant = share(firms.column("plant"), 0.4, 0.98)
    strain = 0.03 * firms.distress + 0.03 * fraud["concealment"]
    return {
        "revenue": revenue,
        "cost_of_sales": share(1 - margin + strain, 0.04, 0.7),
        "selling_expense": share(0.28 * margin, 0.3),
        "admin_expense": share(0.32 * margin * np.exp(0.08 * firms.laxity), 0.25),
        "impairment_loss": share(0.006 * np.exp(0.5 * firms.distress), 0.8, 0.2),
        "investment_income": share(0.006, 0.9, 0.4),
        "non_operating_income": share(0.004, 0.9, 0.3),
        "depreciation": 0.08 * plant,
        "cash": share(0.25 * np.exp(-0.2 * firms.distress), 0.4, 0.85),
        "notes_receivable": share(0.03, 0.7),
        "receivables": share(0.2, 0.45),
        "prepayments": share(0.025, 0.6, 0.85),
        "other_receivables": share(0.02 * np.exp(0.4 * firms.laxity), 0.6, 0.85),
        "inventory": share(firms.column("stock"), 0.4),
        "long_term_investments": share(0.05, 0.9, 0.99),
        "fixed_assets": plant,
        "construction_in_progress": share(0.05, 0.7, 0.85),
        "intangible_assets": share(0.06, 0.6, 0.99),
        "goodwill": share(0.02 * np.exp(0.4 * firms.ambition), 1.0, 0.99),
        "notes_payable": share(0.04, 0.6),
        "payables": share(0.14, 0.35),
        "advance_receipts": share(0.04, 0.6),
        "taxes_payable": share(0.012, 0.4, 0.7),
    }


def _distort(items: Items, design: Design, firms: Firms, fraud: Items) -> None:
    """Over the years, frauds move from the accounts that auditors watch to quieter ones."""
    modern = design.drift * np.linspace(0, 1, design.shape[0])[:, None]
    sales, in_stock = items["revenue"].copy(), firms.column("hides_in_stock")
    invented = 0.25 * fraud["profit"] * sales
    items["revenue"] += invented * (1 - in_stock)
    items["cost_of_sales"] += invented * (0.8 * (1 - in_stock) - 0.2 * in_stock)
    items["receivables"] += invented * (1 - in_stock) * (1 - modern)
    items["inventory"] += invented * in_stock * (1 - modern)
    items["construction_in_progress"] += invented * modern
    items["cash"] += 0.3 * fraud["assets"] * sales
    diverted = 0.11 * fraud["tunnelling"] * sales
    items["other_receivables"] += diverted * (1 - modern)
    items["prepayments"] += diverted * modern


def _financing(items: Items, firms: Firms, fraud: Items, rng: np.random.Generator) -> Items:
    """Year by year: interest, profit and dividends, then debt up to a ceiling, then new shares."""
    needs = items["cash"] + _sum(items, WORKING_ASSETS + LONG_ASSETS)
    needs -= _sum(items, WORKING_LIABILITIES)
    appetite = wander(rng, needs.shape, 0.95) + 0.6 * firms.distress + fraud["assets"]
    ceiling = needs * np.clip(0.45 + 0.13 * appetite, 0.08, 0.85)
    costs = ("cost_of_sales", "selling_expense", "admin_expense", "impairment_loss")
    trading = items["revenue"] + items["investment_income"] - _sum(items, costs)
    # Cash that does not exist earns no interest.
    deposit_rate = rng.lognormal(np.log(0.018), 0.35, needs.shape)
    interest_income = deposit_rate * items["cash"] / (1 + 2 * fraud["assets"])
    debt, equity = 0.7 * ceiling[0], needs[0] - 0.7 * ceiling[0]
    paid_in = 0.7 * equity
    books = defaultdict(list)
    for year, need in enumerate(needs):
        interest = debt * (0.05 + 0.005 * firms.distress[year])
        operating = trading[year] + interest_income[year] - interest
        pretax = operating + items["non_operating_income"][year]
        profit = pretax - 0.2 * np.maximum(pretax, 0)
        equity = equity + profit - 0.3 * np.maximum(profit, 0)
        issued = np.where(need - equity > ceiling[year], need - equity - 0.7 * ceiling[year], 0)
        debt = np.maximum(need - equity - issued, 0.25 * ceiling[year])
        equity, paid_in = need - debt, paid_in + issued
        for name, values in {
            "interest_expense": interest,
            "operating_income": operating,
            "pretax_income": pretax,
            "net_income": profit,
            "equity_issued": issued,
            "debt": debt,
            "equity": equity,
            "paid_in": paid_in,
        }.items():
            books[name].append(values)
    return {"interest_income": interest_income} | {k: np.array(v) for k, v in books.items()}


def _totals(items: Items) -> Items:
    """Subtotals, and the cash flows that the changes in the balance sheet imply."""
    debt, equity, profit = items["debt"], items["equity"], items["net_income"]
    working, owed = _sum(items, WORKING_ASSETS), _sum(items, WORKING_LIABILITIES)
    lasting, tax = _sum(items, LONG_ASSETS), items["pretax_income"] - profit
    plant = items["fixed_assets"] + items["construction_in_progress"]
    return {
        "current_assets": items["cash"] + working,
        "total_assets": items["cash"] + working + lasting,
        "short_term_debt": 0.6 * debt,
        "long_term_debt": 0.4 * debt,
        "current_liabilities": owed + 0.6 * debt,
        "total_liabilities": owed + debt,
        "share_capital": 0.35 * items["paid_in"],
        "capital_reserve": 0.65 * items["paid_in"],
        "retained_earnings": equity - items["paid_in"],
        "finance_expense": items["interest_expense"] - items["interest_income"],
        "income_tax": tax,
        "taxes_paid": tax - _change(items["taxes_payable"]),
        "cash_from_sales": items["revenue"]
        - _change(items["receivables"] + items["notes_receivable"] - items["advance_receipts"]),
        "operating_cash_flow": profit + items["depreciation"] - _change(working - owed),
        "capital_expenditure": np.maximum(_change(plant) + items["depreciation"], 0),
        "investing_cash_flow": -_change(lasting) - items["depreciation"],
        "debt_issued": np.maximum(_change(debt), 0) + 0.3 * debt,
        "financing_cash_flow": _change(debt + equity) - profit,
        "net_change_in_cash": _change(items["cash"]),
    }
