"""The header maps in `seeds/`, and the names that columns take."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from fraudml.extracts.tables import TABLES, Field
from fraudml.reference import seed

IGNORE = "ignore"
_RESERVED = {column for table in TABLES.values() for column in (*table.key, *table.columns)} | {
    *("feature_year", "target_year", "is_fraud", "known_on", "observable_on"),
    *("source_file", "source_line", "origins"),
}
_METADATA = re.compile(
    r"(^|_)(id|date|name|no|key|year|zip|url|phone)$|code$|_on$|^(id|date|unnamed|_+index)(_|$)"
    r"|^(fiscal_)?(quarter|month|period)$"
)
_METADATA_CHINESE = re.compile(
    "(id|代码|代碼|代號|编码|编号|編號|序号|日期|日|时间|名称|名稱|简称|姓名|邮编|电话|年份|年度)$"
)


@dataclass(frozen=True)
class Known:
    """A row of a vendor's header map."""

    vendor_table: str
    code: str
    feature: str
    kind: str
    category: str
    scale: str
    label_zh: str
    label_en: str

    def field(self, raw_table: str, category: str = "other", timing: str = "point") -> Field:
        """The measure, described by its neutral item where it has one."""
        item = items().get(self.feature, {})
        return Field(
            raw_table,
            self.feature or feature_name(self.code),
            self.code,
            kind=item.get("kind", self.kind),
            category=item.get("category", self.category or category),
            timing=timing,
            scale=float(self.scale or 1),
            is_derived=self.vendor_table == "derived",
            label_en=item.get("label_en", self.label_en),
            label_zh=item.get("label_zh", self.label_zh),
            definition=item.get("definition", ""),
        )


@lru_cache(maxsize=20_000)
def key(header: str) -> str:
    """A header without the width, case, spacing and punctuation that vary between copies."""
    plain = unicodedata.normalize("NFKC", header).casefold()
    return re.sub(r"[\s_\-.\"'\u200b\ufeff]|^#", "", plain)


@cache
def items() -> dict[str, dict[str, str]]:
    return {row["item"]: row for row in seed("items.csv")}


@cache
def _columns(source: str) -> dict[str, str]:
    rows = seed("headers/columns.csv")
    return {key(row["header"]): row["column"] for row in rows if row["source"] == source}


def find_roles(source: str, header: Sequence[str]) -> dict[str, list[int]]:
    """The positions of a source's fixed columns. Of several for one, the best comes first."""
    keys = [key(cell) for cell in header]
    roles: dict[str, list[int]] = {}
    for known, column in _columns(source).items():
        if known in keys:
            roles.setdefault(column, []).extend(at for at, k in enumerate(keys) if k == known)
    return roles


@cache
def vendor_fields(vendor: str) -> list[Known]:
    return [Known(**row) for row in seed(f"headers/{vendor}.csv")]


@cache
def _by_header(vendor: str) -> dict[str, list[Known]]:
    index: dict[str, list[Known]] = {}
    for known in vendor_fields(vendor):
        for name in {key(known.code), key(known.label_zh), key(known.feature)} - {""}:
            index.setdefault(name, []).append(known)
    return index


def find_measures(vendor: str, header: Sequence[str]) -> dict[int, Known]:
    """The known measures by position. A label that two tables share goes with its neighbours."""
    options = {at: _by_header(vendor).get(key(cell), []) for at, cell in enumerate(header)}
    votes = Counter(known.vendor_table for found in options.values() for known in found)
    return {
        at: max(found, key=lambda k: (key(k.code) == key(header[at]), votes[k.vendor_table]))
        for at, found in options.items()
        if found
    }


@cache
def _item_keys() -> dict[str, str]:
    return {key(item): item for item in items()}


def find_item(header: str) -> Known | None:
    """The neutral item that a header spells, if any."""
    item = _item_keys().get(key(header))
    return Known("", item, item, "", "", "", "", "") if item else None


def slug(text: str) -> str:
    """A name that is safe in SQL. Text beyond ASCII is kept apart by a short hash."""
    plain = unicodedata.normalize("NFKC", text).casefold().strip()
    name = re.sub("[^a-z0-9]+", "_", plain.replace("%", " pct")).strip("_")[:50]
    if not plain.isascii() or not name or len(plain) > 50:
        name = f"{name or 'x'}_{short_hash(key(text))}"
    return name if name[0].isalpha() else f"x_{name}"


def feature_name(header: str) -> str:
    name = slug(header)
    return f"{name}_input" if name in _RESERVED else name


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:6]


def is_metadata(header: str) -> bool:
    """Whether an unknown header names an identifier or a date rather than a measure."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\s:.\-]+", "_", header.strip()).lower()
    # `sales_per_year` and `growth_3_year` are measures; `listing_year` is not.
    if re.search(r"(per|last|prior|previous|on|over|\d)_year$", words):
        return False
    return not words or bool(_METADATA.search(words) or _METADATA_CHINESE.search(words))
