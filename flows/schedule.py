"""Serves the retrain as a Prefect deployment."""

import hashlib
import os
import re
from datetime import datetime
from typing import Any

from prefect import State
from prefect.client.schemas.schedules import CronSchedule
from prefect.types.entrypoint import EntrypointType
from pydantic import ValidationError
from tzlocal import get_localzone_name

from fraudml.errors import FraudmlError
from fraudml.flows.retrain import scheduled_retrain
from fraudml.home import Home
from fraudml.progress import printable


def cron_schedule(cron: str, timezone: str | None) -> CronSchedule:
    """The schedule, in this machine's time zone unless another is given."""
    zone = timezone or get_localzone_name() or "UTC"
    try:
        return CronSchedule(cron=cron, timezone=zone)
    except ValidationError as error:
        if error.errors()[0]["loc"][0] == "timezone":
            raise FraudmlError(
                f"--timezone '{zone}' is not known. Give a name such as Asia/Shanghai."
            ) from error
        raise FraudmlError(
            f"--cron '{cron}' is not a cron expression. Give minute, hour, day, month and "
            'weekday, in quotes: "0 6 * * 1" is Mondays at 06:00.'
        ) from error


def serve(home: Home, schedule: CronSchedule) -> None:
    """Run the schedule, one run at a time, until interrupted."""
    # Each run is a new process, which sets up its logging from the environment.
    os.environ.setdefault("PREFECT_LOGGING_ROOT_LEVEL", "CRITICAL")
    # One deployment for each warehouse, so that serving again replaces its schedule.
    suffix = hashlib.sha256(bytes(home.folder)).hexdigest()[:6]
    logged = scheduled_retrain.with_options(
        on_completion=[_log], on_failure=[_log], on_crashed=[_log]
    )
    logged.serve(
        name=re.sub(r"\W", "-", f"{home.folder.name}-{suffix}"),
        schedules=[schedule],
        parameters={"warehouse": str(home.folder)},
        limit=1,
        print_starting_message=False,
        entrypoint_type=EntrypointType.MODULE_PATH,
    )


def _log(flow: Any, flow_run: Any, state: State) -> None:
    line = f"{datetime.now().astimezone():%Y-%m-%d %H:%M:%S%z} {state.name}: {state.message}"
    print(printable(line), flush=True)
