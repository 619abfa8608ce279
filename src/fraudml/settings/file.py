"""Reads `fraudml.toml`, and words its mistakes."""

import json
import re
import tomllib
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from fraudml.errors import FraudmlError
from fraudml.settings import Settings

Location = Sequence[int | str]


def load_settings(path: Path) -> Settings:
    """The validated settings, or the defaults where there is no file."""
    if not path.exists():
        return Settings()
    text = read_settings_text(path)
    try:
        data = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise FraudmlError(f"{path} is not valid TOML: {error}{_line_of(error, text)}") from error
    try:
        return Settings.model_validate(data)
    except ValidationError as error:
        raise FraudmlError("\n".join(f"{path}: {m}" for m in _mistakes(error, data))) from error


def read_settings_text(path: Path) -> str:
    """TOML is UTF-8, and PowerShell writes UTF-16. The file is too short to tell others apart."""
    try:
        return path.read_text(encoding=json.detect_encoding(path.read_bytes()))
    except UnicodeDecodeError as error:
        raise FraudmlError(f"{path} is not in UTF-8, as TOML must be. Save it as UTF-8.") from error


def _line_of(error: tomllib.TOMLDecodeError, text: str) -> str:
    number = re.search(r"at line (\d+)", str(error))
    if number is None:
        return ""
    line = text.split("\n")[int(number[1]) - 1]
    return (
        f'\n  {line}\nWrite `key = value`, with plain spaces and straight quotes: name = "blend".'
    )


def _mistakes(error: ValidationError, data: dict[str, Any]) -> Iterator[str]:
    # A value that fits no member of a union is reported once for each.
    wrong: dict[str, list[str]] = {}
    for detail in error.errors():
        location = detail["loc"]
        if detail["type"] == "extra_forbidden":
            yield f"there is no setting `{_dotted(location)}`. {_suggestion(location)}"
        elif detail["type"] == "value_error":
            yield f"`{_dotted(location)}`: {detail['msg'].removeprefix('Value error, ')}."
        else:
            known, value = _deepest(location, data)
            reason = _TOML_WORDS.get(detail["type"], detail["msg"].removeprefix("Input should be "))
            wrong.setdefault(f"`{_dotted(known)}` cannot be {value!r}", []).append(reason)
    for what, reasons in wrong.items():
        yield f"{what}. Expected: {'; or '.join(dict.fromkeys(reasons))}."


_TOML_WORDS = {
    "tuple_type": "a list in square brackets",
    "missing": "a longer list",
    "too_long": "a shorter list",
    "model_type": "a section, headed by its name in square brackets",
    "dict_type": "a table, such as { key = 1 }",
}


def _deepest(location: Location, value: Any) -> tuple[Location, Any]:
    """The part of pydantic's location that the file has, and the value there."""
    for depth, key in enumerate(location):
        in_list = isinstance(value, list) and isinstance(key, int) and key < len(value)
        if not (in_list or (isinstance(value, dict) and key in value)):
            return location[:depth], value
        value = value[key]
    return location, value


def _dotted(location: Location) -> str:
    return ".".join(key for key in location if isinstance(key, str))


def _suggestion(location: Location) -> str:
    *parents, key = (key for key in location if isinstance(key, str))
    section: type[BaseModel] = Settings
    for parent in parents:
        section = _section_under(section, parent) or section
    typed = re.sub(r"[- ]", "_", key.lower())
    here = list(section.model_fields)
    elsewhere = [name for name in _all_keys() if name.rpartition(".")[2] == typed]
    close = [_dotted([*parents, name]) for name in get_close_matches(typed, here, n=1)]
    if options := (close if typed in here else elsewhere or close):
        return f"Did you mean {' or '.join(f'`{name}`' for name in options)}?"
    return f"Those known there are: {', '.join(here)}."


def _section_under(section: type[BaseModel], key: str) -> type[BaseModel] | None:
    annotation = section.model_fields[key].annotation if key in section.model_fields else None
    for kind in (annotation, *get_args(annotation)):
        if isinstance(kind, type) and issubclass(kind, BaseModel):
            return kind
    return None


def _all_keys() -> Iterator[str]:
    for name in Settings.model_fields:
        yield name
        if section := _section_under(Settings, name):
            yield from (f"{name}.{key}" for key in section.model_fields)
