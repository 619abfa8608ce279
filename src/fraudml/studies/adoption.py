"""Makes a study's winner the model of the live retrain."""

import tomlkit

from fraudml.atomic import replacing
from fraudml.errors import FraudmlError
from fraudml.home import Home
from fraudml.settings import ModelSpec
from fraudml.settings.file import read_settings_text
from fraudml.warehouse.reading import published
from fraudml.warehouse.study_tables import latest_winner


def adopt(home: Home, name: str, dataset: str | None = None) -> str:
    """Write the study's latest winner into `fraudml.toml`, and say what was written."""
    with published(home) as db:
        winner = latest_winner(db, name, dataset)
    if winner is None:
        on = f" on {dataset}" if dataset else ""
        raise FraudmlError(
            f"The {name} study has stored no winner{on}. Run `fraudml study {name}` first."
        )
    spec = ModelSpec.model_validate_json(winner.specification)
    write_winner(home, spec, winner.window)
    window = f", window {winner.window}" if winner.window else ""
    return (
        f"{home.settings_file} now names the winner of {name} on {winner.dataset}: "
        f"{spec.name}{window}. The next `fraudml run` fits it and puts it to the gate."
    )


def write_winner(home: Home, spec: ModelSpec, window: str | None) -> None:
    """Replace `[model]` and the window. Every other setting and comment stays."""
    home.settings()
    path = home.settings_file
    document = tomlkit.parse(read_settings_text(path) if path.exists() else "")
    document["model"] = {"name": spec.name} | spec.model_dump(mode="json", exclude_defaults=True)
    if window is not None:
        screening = document.setdefault("screening", tomlkit.table())
        screening["window"] = int(window) if window.isdigit() else window
    with replacing(path) as pending:
        pending.write_text(tomlkit.dumps(document), encoding="utf-8")
