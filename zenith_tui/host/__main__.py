"""The host process. Its starter reads a last line from stdout: "ready", or why not."""

import gc
import sys

if __name__ == "__main__":
    # The host speaks no TLS. asyncio and aiohttp do without this module, and with it aiohttp would load
    # the system's certificates on import, which delays the first agent by a tenth of a second.
    sys.modules["ssl"] = None  # type: ignore[assignment]
    gc.disable()  # a sixth of the time to the first frame; the host turns it on again

import asyncio
import json
import logging
import os
import shutil
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

import filelock

from zenith_tui import host_files, paths, running_host
from zenith_tui.client import endpoint
from zenith_tui.client.starter import READY
from zenith_tui.config.store import Config
from zenith_tui.errors import ZenithError
from zenith_tui.host import memory
from zenith_tui.signals import in_background

log = logging.getLogger("zenith_tui.host")

LOG_BYTES = 2_000_000
RIVAL_PATIENCE = 30.0
THREAD_TURN = 0.0005
"""While a thread computes, the loop waits this long after each system call. The default is 5 ms."""
THREAD_TURN_WHEN_STOPPING = 0.00002
"""An import that is under way cannot be cancelled, and nobody needs it any more."""


def main() -> None:
    options = json.loads(sys.argv[1])
    vault = Path(options["vault"])
    report = _take_output(paths.log_file(vault))
    _log_to(paths.log_file(vault))
    # One is the vault's under any path. The other is the socket's, whatever the state folder is set to.
    locks = [
        filelock.FileLock(paths.state_dir(vault) / host_files.LOCK_FILE),
        filelock.FileLock(paths.control_socket(vault).with_suffix(".lock")),
    ]
    try:
        if all(_acquire(lock, vault) for lock in locks):
            size = options["size"] and tuple(options["size"])
            asyncio.run(_serve(Config(vault, options["flags"]), size, options["disposable"], report))
        else:
            report(READY)
    except Exception as error:
        log.exception("The host failed")
        report(str(error) if isinstance(error, ZenithError | OSError) else repr(error))
        sys.exit(1)


async def _serve(
    config: Config, size: tuple[int, int] | None, disposable: bool, report: Callable[[str], None]
) -> None:
    memory.share_one_arena()
    in_background(memory.collect_between_turns())
    sys.setswitchinterval(THREAD_TURN)
    from zenith_tui.host.host import Host

    host = Host(config, size, disposable=disposable)
    stopping = in_background(host.workspace.stopping.wait())
    stopping.add_done_callback(lambda _: sys.setswitchinterval(THREAD_TURN_WHEN_STOPPING))
    loop = asyncio.get_running_loop()
    if sys.platform != "win32":
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            loop.add_signal_handler(number, host.interrupt)
    with running_host.recorded(paths.state_dir(config.vault), paths.control_socket(config.vault)):
        await host.run(on_ready=lambda: report(READY))
    if disposable:
        logging.shutdown()
        paths.vault_settings_file(config.vault).unlink(missing_ok=True)
        for folder in (config.vault.parent, paths.state_dir(config.vault), paths.cache_dir(config.vault)):
            shutil.rmtree(folder, ignore_errors=True)
    # Whoever asked for the stop waits for its connection to close: let that be our last moment.
    os._exit(0)


def _acquire(lock: filelock.BaseFileLock, vault: Path) -> bool:
    """False if a rival listens already. One that is starting or stopping is waited for."""
    deadline = time.monotonic() + RIVAL_PATIENCE
    while time.monotonic() < deadline:
        with suppress(filelock.Timeout):
            lock.acquire(timeout=0.02, poll_interval=0.01)
            return True
        if rival := endpoint.connect_to_host(vault):
            rival.close()
            return False
    raise ZenithError(f"another host holds {lock.lock_file} but does not answer. End it, and try again.")


def _take_output(log_file: Path) -> Callable[[str], None]:
    """Keep the starter's pipe for one report, away from stray prints and from child processes."""
    pipe = open(os.dup(1), "w", encoding="utf-8", errors="replace")  # noqa: SIM115
    with log_file.open("ab") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)

    def report(line: str) -> None:
        with suppress(OSError, ValueError), pipe:  # the starter left, or has had its report
            pipe.write(" ".join(line.splitlines()) + "\n")

    return report


def _log_to(file: Path) -> None:
    logging.basicConfig(
        handlers=[_log_handler(file)], format="%(asctime)s %(levelname)s %(name)s: %(message)s"
    )
    logging.getLogger("zenith_tui").setLevel(logging.INFO)
    logging.raiseExceptions = False  # a full disk


def _log_handler(file: Path) -> logging.Handler:
    def copy_and_empty(full: str, older: str) -> None:
        """The file is our output too, which would follow a rename. Windows would refuse one."""
        shutil.copyfile(full, older)
        os.truncate(full, 0)

    handler = RotatingFileHandler(file, maxBytes=LOG_BYTES, backupCount=1, encoding="utf-8")
    handler.rotator = copy_and_empty
    return handler


if __name__ == "__main__":
    main()
