"""The record of a run: what it read, with which settings and which code."""

import hashlib
import json
import platform
import secrets
from dataclasses import asdict, dataclass
from datetime import UTC, date, datetime
from typing import Literal, Self

from fraudml.settings import Settings
from fraudml.versions import code_versions
from fraudml.warehouse.database import Database
from fraudml.warehouse.invented import holds_invented_data, marts_are_invented, refuse_mixing

Kind = Literal["retrain", "score", "study"]


def now() -> datetime:
    """The time as the result tables keep it: UTC, without a zone."""
    return datetime.now(UTC).replace(tzinfo=None)


@dataclass(frozen=True)
class Run:
    """A row of `results.runs`."""

    run_id: str
    kind: Kind
    study: str | None
    started_at: datetime
    as_of: date
    settings: str
    input_hashes: str
    fingerprint: str
    versions: str
    seed: int
    is_invented: bool

    @classmethod
    def begin(
        cls, db: Database, kind: Kind, settings: Settings, as_of: date, study: str | None = None
    ) -> Self:
        """A run on the marts that `db` holds now."""
        started_at, is_invented = now(), marts_are_invented(db)
        refuse_mixing(holds_invented_data(db), is_invented)
        files = db.rows("select distinct file, sha256 from audit.files order by all")
        marts = db.rows("select extracts_digest, project_digest from audit.build")
        versions = json.dumps({"python": platform.python_version()} | code_versions())
        # The language of the report changes no number.
        depends_on = [marts, settings.model_dump_json(exclude={"report"}), versions]
        return cls(
            run_id=f"{started_at:%Y%m%d-%H%M%S}-{secrets.token_hex(2)}",
            kind=kind,
            study=study,
            started_at=started_at,
            as_of=as_of,
            settings=settings.model_dump_json(),
            input_hashes=json.dumps(dict(files), ensure_ascii=False),
            fingerprint=hashlib.sha256(json.dumps(depends_on).encode()).hexdigest(),
            versions=versions,
            seed=settings.seed,
            is_invented=bool(is_invented),
        )

    def record(self, db: Database) -> None:
        row = asdict(self) | {"finished_at": now()}
        marks = ", ".join("?" * len(row))
        db.rows(f"insert into results.runs ({', '.join(row)}) values ({marks})", [*row.values()])

    def note(self, db: Database, dataset: str | None, note: str) -> None:
        db.rows(
            "insert into results.notes (run_id, dataset, note) values (?, ?, ?)",
            [self.run_id, dataset, note],
        )
