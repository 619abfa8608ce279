"""Finds the firm that a user means."""

import re

from fraudml.errors import FraudmlError
from fraudml.text import some
from fraudml.warehouse.database import Database

_MATCHES = """
    select
        dataset, firm_id, arg_max(firm_name, fiscal_year),
        if(bool_and(excluded_as is not null), arg_max(excluded_as, fiscal_year), null),
        min(case
            when firm_id = $2 then 1
            when firm_name = $2 or upper(ltrim(firm_id, '0')) = $3 then 2
            when contains(lower(firm_name), lower($2)) then 3
        end) as closeness
    from intermediate.int_dated_reports
    where dataset = coalesce($1, dataset)
    group by dataset, firm_id
    qualify closeness = min(closeness) over ()
    order by dataset, firm_id
"""


def find_firm(db: Database, typed: str, dataset: str | None = None) -> tuple[str, str]:
    """The dataset and id for a code, with or without its zeros and exchange, or part of a name."""
    code = re.sub(r"^0+|\.(S[HSZ]|BJ|TW)$", "", typed.strip().upper())
    matches = db.rows(_MATCHES, [dataset, typed.strip(), code])
    if not matches:
        raise FraudmlError(
            f"No firm of {dataset or 'this warehouse'} has the code or name {typed!r}. "
            "marts.firm_years lists the firms."
        )
    kept = [match for match in matches if match[3] is None]
    if not kept:
        _, firm_id, _, reason, _ = matches[0]
        raise FraudmlError(
            f"{firm_id} is left out of the sample ({reason}). A setting under [sample] keeps it."
        )
    if len(kept) > 1:
        choices = [
            f"{firm} ({name}) in {at}" if name else f"{firm} in {at}" for at, firm, name, *_ in kept
        ]
        raise FraudmlError(
            f"{typed!r} could be {some(choices, 10)}. Give its code and, if need be, --dataset."
        )
    return kept[0][:2]
