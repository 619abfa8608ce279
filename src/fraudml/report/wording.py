"""The report's sentences, in one language."""

import tomllib
from pathlib import Path
from typing import get_args

from fraudml.errors import FraudmlError
from fraudml.settings.report import Language


def language_of(typed: str) -> Language:
    for language in get_args(Language):
        if typed.strip().lower() == language:
            return language
    raise FraudmlError(f"--language '{typed}' is not known. Use {' or '.join(get_args(Language))}.")


class Words:
    def __init__(self, language: Language) -> None:
        path = Path(__file__).with_name("text") / f"{language}.toml"
        self.language = language
        self.texts: dict[str, str] = tomllib.loads(path.read_text(encoding="utf-8"))

    def __call__(self, key: str, **values: object) -> str:
        return self.texts[key].format(**values)

    def name(self, code: str) -> str:
        """What a dataset, model or category is called. One without a name keeps its code."""
        return self.texts.get(f"name_{code}", code)

    def column(self, name: str) -> str:
        """Of a result table's two columns of text, the one in this language."""
        return name if self.language == "en" else f"coalesce({name}_zh, {name})"
