"""Prefect as fraudml runs it: quiet, without telemetry, and with a server of its own."""

import logging
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import IO

from fraudml.errors import FraudmlError
from fraudml.home import Home

_PRIVATE = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
}
_QUIET = {
    "PREFECT_LOGGING_LEVEL": "CRITICAL",
    "PREFECT_LOGGING_INTERNAL_LEVEL": "CRITICAL",
    "PREFECT_LOGGING_TO_API_WHEN_MISSING_FLOW": "ignore",
}
_OWN_SERVER = {
    "PREFECT_API_BLOCKS_REGISTER_ON_START": "false",
    "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",
    # Otherwise any web page that the user opens could call the server.
    "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": "",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    "PREFECT_UI_API_URL": "/api",
}


@dataclass(frozen=True)
class _Server:
    process: subprocess.Popen[str]
    log: IO[str]

    def api_url(self) -> str:
        """Wait until it answers."""
        assert self.process.stdout is not None
        for line in self.process.stdout:
            if line.strip().isdigit():
                return f"http://127.0.0.1:{line.strip()}/api"
        self.log.seek(0)
        reason = self.log.read().strip().rpartition("\n")[2]
        raise FraudmlError(f"The Prefect server did not start: {reason}")


@dataclass(frozen=True)
class Session:
    _server: _Server | None
    _stack: ExitStack

    def connect(self) -> str:
        """Import Prefect, wait for the server and point the client at it. Returns its API URL."""
        from prefect.client.orchestration import get_client
        from prefect.events.worker import EventsWorker
        from prefect.logging.handlers import APILogWorker
        from prefect.settings import PREFECT_API_URL, temporary_settings

        url = self._server.api_url() if self._server else os.environ["PREFECT_API_URL"]
        self._stack.enter_context(temporary_settings({PREFECT_API_URL: url}))
        with get_client(sync_client=True) as client:
            if error := client.api_healthcheck():
                raise FraudmlError(
                    f"No Prefect server answers at {url} ({error}). Start it, or unset "
                    "PREFECT_API_URL and fraudml will run its own."
                )
        # What is still queued when the server stops would end in pages of tracebacks.
        for worker in (EventsWorker, APILogWorker):
            self._stack.callback(worker.drain_all, timeout=10, at_exit=False)
            logging.getLogger(worker.__name__).setLevel(logging.CRITICAL)
        return url


@contextmanager
def prefect_session(home: Home, port: int | None = None) -> Iterator[Session]:
    """Use the server in `PREFECT_API_URL`, or else start one without waiting for it.

    With a port (0 for any) it is a full server, with schedules, the dashboard and a history.
    """
    state = home.cache / "prefect"
    state.mkdir(parents=True, exist_ok=True)
    no_proxy = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    defaults = _QUIET | {"PREFECT_HOME": str(state)}
    variables = {name: os.environ.get(name, value) for name, value in defaults.items()}
    variables |= _PRIVATE | {"no_proxy": ",".join(filter(None, [no_proxy, "127.0.0.1"]))}
    with ExitStack() as stack:
        stack.enter_context(_environment(variables))
        server = None
        if not os.environ.get("PREFECT_API_URL"):
            server = stack.enter_context(_started(str(state), port))
        yield Session(server, stack)


@contextmanager
def _started(state: str, port: int | None) -> Iterator[_Server]:
    arguments = [] if port is None else [str(port)]
    # The dashboard's files would otherwise be unpacked into the installation.
    folders = {"PREFECT_HOME": state, "PREFECT_UI_STATIC_DIRECTORY": f"{state}/dashboard"}
    with (
        tempfile.TemporaryFile("w+", errors="replace") as log,
        subprocess.Popen(
            [sys.executable, "-P", "-m", "fraudml.flows.server", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
            cwd=state,
            env=os.environ | _OWN_SERVER | folders,
            # Ctrl-C must reach the flow first, which needs the server to record its end.
            start_new_session=True,
        ) as process,
    ):
        yield _Server(process, log)


@contextmanager
def _environment(variables: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            os.environ.pop(name, None)
        os.environ.update(before)
