"""Tells from a header what table a file holds, and what each of its columns is."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from fraudml.extracts import headers
from fraudml.extracts.headers import IGNORE, Known, find_measures, find_roles, key
from fraudml.extracts.tables import ESG_GRADES, ESG_SCORES, TABLES, Field
from fraudml.settings import Settings

Roles = dict[str, list[int]]
WIDE_ESG = re.compile(r"(esg|e|s|g)(?:评级|得分)?(\d{4})年?|(\d{4})年?(esg|e|s|g)(?:评级|得分)?")
_TABLE_PREFIX = re.compile(r"^((?:[A-Za-z]+_\w+)|csmar_listedcoinfo)[-.](?=\w+$)", re.IGNORECASE)
_STATEMENT_CODE = re.compile(r"[a-d][0-9a-z]{2}\d{7}")
_RATIO_CODE = re.compile(r"f\d{6}[a-d]?")
_CATEGORIES = {
    "operations": r"a..1|[cd]|f0[468]",
    "solvency": r"a|f0[13]",
    "profitability": r"b|f0[259]",
    "risk": r"f07",
}
_QUARTER_ON_QUARTER = {"f081601b", "f081001b"}
_MAX_CASE_COLUMNS = 20
_PANEL_SETTINGS = (
    *("firm_id", "fiscal_year", "is_fraud", "firm_name"),
    *("industry", "total_assets", "revealed_on", "case_id"),
)


@dataclass(frozen=True)
class Layout:
    tables: tuple[str, ...]
    """The raw tables that it feeds, the main one first; none for a table that is of no use."""
    roles: Roles
    measures: dict[int, Field] = field(default_factory=dict)
    title: str = ""

    @property
    def taken_for(self) -> str:
        return self.title or " and ".join(TABLES[table].title for table in self.tables)


def recognise(header: Sequence[str], settings: Settings) -> Layout | None:
    renames = {key(old): new for old, new in settings.extracts.headers.items()}
    header = [renames.get(key(cell), cell).strip() for cell in header]
    labelled_panel = _panel(header, settings)
    if labelled_panel and "flag" in labelled_panel.roles:
        return labelled_panel
    readers = (_cases, _tipdm, _esg, _tej, _csmar, _tipdm_lists)
    return next(filter(None, (reader(header) for reader in readers)), labelled_panel)


def _measures(
    header: Sequence[str],
    roles: Roles,
    known: dict[int, Field],
    unknown: Callable[[str], Field],
) -> dict[int, Field]:
    """Every column that is not a fixed one, ignored, a label, an identifier or a date."""
    fixed = {at for positions in roles.values() for at in positions}
    fixed.update(find_roles("panel", header).get("flag", []))
    return {
        at: known.get(at) or unknown(cell)
        for at, cell in enumerate(header)
        if at not in fixed and cell != IGNORE and (at in known or not headers.is_metadata(cell))
    }


def _unknown(raw_table: str, cell: str) -> Field:
    item = headers.find_item(cell)
    return item.field(raw_table) if item else Field(raw_table, headers.feature_name(cell), cell)


def _panel(header: Sequence[str], settings: Settings) -> Layout | None:
    keys = set(map(key, header))
    named = {name: getattr(settings.panel, name) for name in _PANEL_SETTINGS}
    chosen = {name: cell for name, cell in named.items() if cell and key(cell) in keys}
    renames = {key(cell): IGNORE for cell in (*chosen, *settings.panel.ignore)}
    renames |= {key(cell): name for name, cell in chosen.items()}
    header = [renames.get(key(cell), cell) for cell in header]
    found = find_roles("panel", header)
    periods = find_roles("csmar", header).get("period_end", [])
    if periods and "flag" in found:
        found.setdefault("fiscal_year", periods)
    if not {"firm_id", "fiscal_year"} <= found.keys():
        return None
    # Unlike a vendor's synonyms, a second identifier or label means something else.
    roles = {role: positions[:1] for role, positions in found.items()}
    roles[IGNORE] = [*periods, *(at for positions in found.values() for at in positions)]
    known = {at: _csmar_field(k) for at, k in find_measures("csmar", header).items()}
    if "gvkey" in keys:
        known |= {at: k.field("panel") for at, k in find_measures("compustat", header).items()}
    known |= {at: k.field("panel") for at, c in enumerate(header) if (k := headers.find_item(c))}
    known = {at: replace(found, raw_table="panel") for at, found in known.items()}
    return Layout(
        ("panel",), roles, _measures(header, roles, known, lambda cell: _unknown("panel", cell))
    )


def _cases(header: Sequence[str]) -> Layout | None:
    roles = find_roles("cases", header)
    # An exported mart has the same three columns, but measures as well.
    has_measures = len(header) > _MAX_CASE_COLUMNS or any(map(headers.find_item, header))
    if not {"firm_id", "fiscal_year"} <= roles.keys() or has_measures:
        return None
    # A list without `dataset` is still taken for one, so that its lack stops the build.
    is_bare = len(roles) > 2 and len(header) <= len(roles) + 1
    return Layout(("cases",), roles) if "dataset" in roles or is_bare else None


def _tipdm(header: Sequence[str]) -> Layout | None:
    roles = find_roles("tipdm", header)
    known = {at: k.field("tipdm_reports") for at, k in find_measures("tipdm", header).items()}
    # pandas blanks the header of the column that it was told is the index.
    if "firm_id" not in roles and known and key(header[0]) in ("", "unnamed:0"):
        roles["firm_id"] = [0]
    if not {"firm_id", "fiscal_year"} <= roles.keys() or "firm_id" in find_roles("csmar", header):
        return None
    measures = _measures(header, roles, known, lambda cell: _unknown("tipdm_reports", cell))
    return Layout(("tipdm_reports",), roles, measures)


def _tipdm_lists(header: Sequence[str]) -> Layout | None:
    if len(roles := find_roles("tipdm_industries", header)) == 2:
        return Layout(("tipdm_industries",), roles)
    if len(find_roles("dictionary", header)) == 2:
        return Layout((), {}, title="TipDM dictionary")
    return None


def _esg(header: Sequence[str]) -> Layout | None:
    roles = find_roles("esg", header)
    if "firm_id" not in roles:
        return None
    if "fiscal_year" not in roles:
        is_wide = any(WIDE_ESG.fullmatch(key(cell)) for cell in header)
        return Layout(("esg_scores",), {"firm_id": roles["firm_id"]}) if is_wide else None
    if {"pillar", "item"} <= roles.keys():
        return Layout(("esg_events",), roles)
    rated = roles.keys() & {*ESG_SCORES, *ESG_GRADES}
    # An unlabelled panel may hold ratings among its features.
    is_panel = key(header[roles["firm_id"][0]]) == "firmid" and len(header) > len(roles) + 2
    return Layout(("esg_scores",), roles) if rated and not is_panel else None


def _tej(header: Sequence[str]) -> Layout | None:
    roles = find_roles("tej", header)
    if "firm_id" not in roles:
        return None
    if "period_end" not in roles:
        about = roles.keys() & {"industry_code", "industry_name", "listed_on"}
        return Layout(("tej_companies",), roles) if about else None
    known = {
        at: k.field("tej_reports", timing="year_to_date" if k.vendor_table == "flows" else "point")
        for at, k in find_measures("tej", header).items()
    }

    def unknown(cell: str) -> Field:
        found = _unknown("tej_reports", cell)
        if re.search(r"[%％率比]|每股|倍|天|次|差|是否|Y/N", cell):
            return found
        if re.search("數|席|年資", cell):
            return replace(found, kind="count")
        is_statement = any(other.kind == "amount" for other in known.values())
        return replace(found, kind="amount", scale=1000.0) if is_statement else found

    return Layout(("tej_reports",), roles, _measures(header, roles, known, unknown))


def _csmar(header: Sequence[str]) -> Layout | None:
    # Only IAR_Rept's Annodt is the filing date: other tables have one of their own.
    filed = [at for at, cell in enumerate(header) if key(cell) in ("iarreptannodt", "报告公布日期")]
    header = [_TABLE_PREFIX.sub("", cell) for cell in header]
    roles = find_roles("csmar", header)
    if "violator" in roles and not roles.keys() & {"type_cell", "type_names", "year_cell"}:
        return Layout((), {}, title="CSMAR sanctioned persons")
    if roles.keys() & {"case_id", "type_cell", "type_names", "year_cell", "is_violated"}:
        return Layout(("csmar_violations",), roles) if len(roles) > 1 else None
    if "firm_id" not in roles:
        return None
    if "period_end" not in roles:
        # In a company table, Indcd is a six-way split of the market and not the CSRC code.
        codes = [at for at in roles.pop("industry_code", []) if key(header[at]) != "indcd"]
        roles |= {"industry_code": codes} if codes else {}
        about = roles.keys() & {"industry_code", "industry_name", "listed_on", "cross_code"}
        is_named = "firm_name" in roles and "所属行业" not in header
        return Layout(("csmar_companies",), roles) if about or is_named else None
    if {"holder_rank", "holder_stake"} <= roles.keys():
        return Layout(("csmar_holders",), roles)
    known = {at: _csmar_field(k) for at, k in find_measures("csmar", header).items()}
    home = next(iter(known.values())).raw_table if known else "csmar_governance"
    measures = _measures(header, roles, known, lambda cell: _unknown_csmar(cell, home))
    tables = {measure.raw_table for measure in measures.values()}
    if roles.keys() & {"opinion", "auditor"}:
        tables.add("csmar_audit")
    if roles.keys() & {"chair_manager_code", "equity_nature_id", "equity_nature"}:
        tables.add("csmar_governance")
    if roles.keys() & {"listed_on", "cross_code"} or (
        roles.keys() & {"industry_code", "industry_name"} and "csmar_ratios" not in tables
    ):
        tables.add("csmar_company_years")
    if filed or ("filed_on" in roles and ("report_kind" in roles or not tables)):
        tables.add("csmar_filings")
        roles["filed_on"] = filed or roles["filed_on"]
    if not tables:
        return Layout((), {}, title="CSMAR table without measures")
    return Layout(tuple(name for name in TABLES if name in tables), roles, measures)


def _csmar_field(known: Known) -> Field:
    code = known.code.lower()
    if not _STATEMENT_CODE.fullmatch(code) and not _RATIO_CODE.fullmatch(code):
        if known.vendor_table == "FIN_Audit":
            return known.field("csmar_audit", "audit")
        return known.field("csmar_governance", "governance")
    category = next((c for c, start in _CATEGORIES.items() if re.match(start, code)), "other")
    if _STATEMENT_CODE.fullmatch(code):
        timing = "point" if code[0] == "a" else "year_to_date"
        return known.field("csmar_statements", category, timing)
    timing = {"a": "point", "c": "trailing"}.get(code[-1], "year_to_date")
    return known.field(
        "csmar_ratios", category, "quarter" if code in _QUARTER_ON_QUARTER else timing
    )


def _unknown_csmar(cell: str, home: str) -> Field:
    """A field in no header map: its code may place it, and else its neighbours do."""
    is_item = bool(_STATEMENT_CODE.fullmatch(key(cell)))
    if is_item or _RATIO_CODE.fullmatch(key(cell)):
        return _csmar_field(Known("", cell, "", "amount" if is_item else "ratio", "", "", "", ""))
    kind = "amount" if home == "csmar_statements" else "ratio"
    return Field(home, headers.feature_name(cell), cell, kind, timing="year_to_date")
