"""A Prefect server on loopback, run as a child: `python -m fraudml.flows.server [PORT]`.

Without a port it is a temporary one, which keeps no history. It prints its port when it is ready,
and ends when its standard input closes, so that it never outlives its parent, however that dies.
"""

import asyncio
import gc
import os
import shutil
import socket
import sys
import tempfile
import threading


async def _create_tables() -> None:
    """A database that lasts for one run needs none of the migrations, which take seconds."""
    from prefect.server.database import provide_database_interface
    from sqlalchemy.schema import CreateIndex, CreateTable

    database = provide_database_interface()
    async with (await database.engine()).begin() as connection:
        for table in database.Base.metadata.tables.values():
            await connection.execute(CreateTable(table))
            for index in table.indexes:
                if index.unique:
                    await connection.execute(CreateIndex(index))


async def _serve(listener: socket.socket, temporary: bool) -> None:
    import uvicorn
    from prefect.server.api.server import create_app

    if temporary:
        await _create_tables()
    app = create_app(ephemeral=temporary)
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", lifespan="on"))
    serving = asyncio.create_task(server.serve([listener]))
    while not server.started and not serving.done():
        await asyncio.sleep(0.02)
    if server.started:
        print(listener.getsockname()[1], flush=True)
    await serving


def _end_with_parent(scratch: str) -> None:
    while os.read(sys.stdin.fileno(), 1):
        pass
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)


def main(port: int | None) -> None:
    gc.set_threshold(50_000)  # Prefect imports faster with fewer collections.
    with (
        socket.create_server(("127.0.0.1", port or 0)) as listener,
        tempfile.TemporaryDirectory(prefix="fraudml-prefect-") as scratch,
    ):
        threading.Thread(target=_end_with_parent, args=[scratch], daemon=True).start()
        if port is None:
            os.environ.update(
                PREFECT_SERVER_DATABASE_CONNECTION_URL=f"sqlite+aiosqlite:///{scratch}/prefect.db",
                PREFECT_SERVER_DATABASE_MIGRATE_ON_START="false",
                PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_ENABLED="false",
                PREFECT_SERVER_SERVICES_EVENT_PERSISTER_ENABLED="false",
                PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED="false",
            )
        asyncio.run(_serve(listener, temporary=port is None))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else None)
