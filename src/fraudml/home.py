"""Where things are in a warehouse folder."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from fraudml.atomic import replacing

if TYPE_CHECKING:
    from fraudml.settings import Settings


@dataclass(frozen=True)
class Home:
    """A warehouse folder."""

    folder: Path

    @classmethod
    def locate(cls, folder: str | Path | None = None) -> Self:
        """The given folder, else the one in `FRAUDML_WAREHOUSE`, else `./warehouse`."""
        chosen = folder or os.environ.get("FRAUDML_WAREHOUSE") or "warehouse"
        return cls(Path(chosen).expanduser().resolve())

    @property
    def database(self) -> Path:
        return self.folder / "fraudml.duckdb"

    @property
    def settings_file(self) -> Path:
        return self.folder / "fraudml.toml"

    @property
    def models(self) -> Path:
        return self.folder / "models"

    @property
    def reports(self) -> Path:
        return self.folder / "reports"

    @property
    def report(self) -> Path:
        return self.reports / "report.html"

    @property
    def cache(self) -> Path:
        """Work that can be done again. Deleting it loses nothing but time."""
        return self.folder / "cache"

    @property
    def _extracts_pointer(self) -> Path:
        return self.folder / "extracts_folder.txt"

    def settings(self) -> "Settings":
        # pydantic is too slow an import for the commands that need no settings.
        from fraudml.settings.file import load_settings

        return load_settings(self.settings_file)

    def extracts(self, folder: str | Path | None = None) -> Path:
        """The given folder, else the remembered one, else `extracts/`."""
        if folder is not None:
            return Path(folder).expanduser().resolve()
        if self._extracts_pointer.exists():
            return self.folder / self._extracts_pointer.read_text(encoding="utf-8").strip()
        return self.folder / "extracts"

    def remember_extracts(self, folder: Path) -> None:
        """Make `folder` the default. One inside the warehouse folder moves with it."""
        inside = folder.is_relative_to(self.folder)
        named = folder.relative_to(self.folder) if inside else folder
        with replacing(self._extracts_pointer) as pending:
            pending.write_text(f"{named}\n", encoding="utf-8")
