"""Reading many files on several cores, while the worker does nothing but write the index.

Each reader is a process that is given its share of the files and streams back what it finds. A full pipe
holds it back, and a closed one ends it, so none can outlive the worker.
"""

import contextlib
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Generator

import msgspec

from zenith_tui.vault.index import messages
from zenith_tui.vault.index.storage.analyzer import Analyzer
from zenith_tui.vault.index.storage.scanner import FileScanner
from zenith_tui.vault.index.storage.table_rows import FileRecord
from zenith_tui.vault.privacy import PrivacyPolicy

WORTH_PROCESSES = 1000
"""Fewer files are read sooner than processes start."""

_MOST_READERS = 4
_PDF_NICENESS = 5
_PIPE_BYTES = 1 << 20

Job = tuple[str, int | None]
"""A path, and the digest that the index has for it."""


def read_ahead(
    scanner: FileScanner, analyzer: Analyzer, jobs: list[Job], *, of_pdfs: bool = False
) -> Generator[FileRecord | None, None, None]:
    """A record for each job, in order. Where a reader has failed it is None, and the caller must read."""
    count = 1 if of_pdfs else min(_MOST_READERS, os.cpu_count() or 1)
    setup = messages.WorkerSetup.of(scanner.root, scanner.settings)
    decode = msgspec.msgpack.Decoder(tuple[FileRecord, set[str]]).decode
    processes: list[subprocess.Popen[bytes]] = []
    try:
        with contextlib.suppress(OSError):
            for _ in range(count):
                pipe = subprocess.PIPE
                processes.append(
                    subprocess.Popen(
                        messages.command(__name__), stdin=pipe, stdout=pipe, pipesize=_PIPE_BYTES
                    )
                )
        for number, process in enumerate(processes):
            assert process.stdin
            with contextlib.suppress(OSError), process.stdin:
                process.stdin.write(
                    messages.frame((setup, analyzer.language, jobs[number :: len(processes)], of_pdfs))
                )
        for number in range(len(jobs) if processes else 0):
            output = processes[number % len(processes)].stdout
            assert output
            try:
                record, endings = decode(messages.receive(output))
            except msgspec.DecodeError:
                yield None
            else:
                analyzer.endings.update(endings)
                yield record
    finally:
        for process in processes:
            with process:
                process.kill()


def _end_with_worker() -> None:
    """A slow PDF would keep it from noticing the closed pipe."""
    import psutil  # slow to import

    with contextlib.suppress(psutil.Error):
        psutil.Process(os.getppid()).wait()
    os._exit(0)


def main() -> None:
    from zenith_tui.vault.index.worker.file_reader import FileReader  # the worker may never need the parsers

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with contextlib.suppress(OSError, msgspec.DecodeError):  # the worker has gone
        share = messages.receive(sys.stdin.buffer)
        setup, language, jobs, of_pdfs = msgspec.msgpack.decode(
            share, type=tuple[messages.WorkerSetup, str, list[Job], bool]
        )
        if of_pdfs:
            threading.Thread(target=_end_with_worker, daemon=True).start()
            if sys.platform != "win32":
                os.nice(_PDF_NICENESS)
        scanner = FileScanner(setup.vault, setup.settings)
        reader = FileReader(scanner, PrivacyPolicy(scanner.root, scanner.settings), parses_pdfs=of_pdfs)
        analyzer, told = Analyzer(language), set[str]()
        for path, digest in jobs:
            record = reader.read(path, digest, analyzer)
            endings = analyzer.endings - told if len(analyzer.endings) > len(told) else set()
            told |= endings
            sys.stdout.buffer.write(messages.frame((record, endings)))
            if of_pdfs:
                sys.stdout.buffer.flush()
        sys.stdout.buffer.flush()
    os._exit(0)


if __name__ == "__main__":
    main()
