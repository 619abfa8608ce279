"""Opens zips, in memory, down to the files inside them."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePath

from fraudml.errors import FraudmlError
from fraudml.extracts.folder import TABLE_SUFFIXES, check_size, is_clutter
from fraudml.settings.datasets import ExtractsSettings

MAX_DEPTH = 3
MAX_EXPANSION = 200
"""Real tables shrink 3 to 30 times in a zip."""
_EXPANSION_FLOOR = 50_000_000
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800


@dataclass(frozen=True)
class Member:
    """A loose file, or one inside a zip."""

    name: str
    data: bytes
    stamp: datetime | None = None
    """When it was written, by the zip that holds it."""

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix.lower()


def unpack(member: Member, settings: ExtractsSettings, depth: int = 0) -> Iterator[Member]:
    """The file itself, or all that a zip holds. Files that cannot be tables come empty."""
    if member.suffix != ".zip":
        yield member
        return
    if depth == MAX_DEPTH:
        raise FraudmlError(f"{member.name} lies over {MAX_DEPTH} zips deep. Unpack it yourself.")
    with open_zip(member) as archive:
        for info in archive.infolist():
            inner = _name(info)
            if info.is_dir() or is_clutter(inner.removeprefix("./")):
                continue
            name, data = f"{member.name}/{inner}", b""
            if PurePath(inner).suffix.lower() in TABLE_SUFFIXES:
                check_size(name, info.file_size, settings)
                data = archive.read(info)
            yield from unpack(Member(name, data, _stamp(info)), settings, depth + 1)


@contextmanager
def open_zip(member: Member) -> Iterator[zipfile.ZipFile]:
    """A zip or workbook, with damage found at any point reported as the user's to mend."""
    try:
        with zipfile.ZipFile(io.BytesIO(member.data)) as archive:
            size = sum(info.file_size for info in archive.infolist())
            if size > max(_EXPANSION_FLOOR, MAX_EXPANSION * len(member.data)):
                raise FraudmlError(
                    f"{member.name} would unpack to over {MAX_EXPANSION} times its size, which no "
                    "real download does. If you trust it, unpack it yourself."
                )
            if any(info.flag_bits & _ENCRYPTED for info in archive.infolist()):
                raise FraudmlError(f"{member.name} needs a password. Unpack it yourself.")
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError) as error:
        raise damaged(member.name, error) from error
    except NotImplementedError as error:
        raise FraudmlError(f"{member.name}: {error}. Unpack it yourself.") from error


def damaged(name: str, cause: object) -> FraudmlError:
    reason = str(cause).partition("\n")[0] or "it ends too soon"
    return FraudmlError(
        f"{name} is damaged or incomplete ({reason}). If it is still being "
        "copied, wait; otherwise download it again or take it out of the folder."
    )


def _name(info: zipfile.ZipInfo) -> str:
    if info.flag_bits & _UTF8_NAME:
        return info.filename
    # zipfile reads unflagged names as cp437; CSMAR writes them in GBK.
    return info.orig_filename.encode("cp437").decode("gb18030", errors="replace")


def _stamp(info: zipfile.ZipInfo) -> datetime | None:
    year, month, *_ = info.date_time
    # Tools that keep no time write 1980.
    return datetime(*info.date_time) if year > 1980 and month else None
