"""The pipe between `supervisor` and `worker`: MessagePack, each message after its length in four bytes."""

import os
import sys
from pathlib import Path
from typing import IO, Self

import msgspec
from msgspec import Raw, Struct

from zenith_tui.config import Settings
from zenith_tui.vault.index.meaning_status import MeaningStatus

LENGTH_BYTES = 4


class MeaningSetup(Struct, frozen=True):
    is_wanted: bool | None = False
    """None until the user has been asked. A model that is on this machine is used meanwhile."""
    model: str = ""
    embeds: bool = False
    """Whether this worker lives long enough to download and embed. If not, it uses what there is."""


class WorkerSetup(Struct):
    """The first message to a worker."""

    root: bytes
    private_tags: list[str]
    private_folders: list[str]
    meaning: MeaningSetup = MeaningSetup()

    @classmethod
    def of(cls, root: Path, settings: Settings, embeds: bool = False) -> Self:
        is_wanted = None if settings.semantic_search == "ask" else bool(settings.semantic_search)
        meaning = MeaningSetup(is_wanted, settings.semantic_model, embeds)
        return cls(os.fsencode(root), settings.private_tags, settings.private_folders, meaning)

    @property
    def vault(self) -> Path:
        return Path(os.fsdecode(self.root))

    @property
    def settings(self) -> Settings:
        return Settings(private_tags=self.private_tags, private_folders=self.private_folders)


class Ask(Struct, array_like=True, tag=True):
    number: int
    request: Raw
    """An `IndexRequest`."""


class Withdraw(Struct, array_like=True, tag=True):
    number: int


class Refresh(Struct, array_like=True, tag=True):
    """Read these before anything else."""

    paths: list[str]


class ChangeHints(Struct, array_like=True, tag=True):
    """Something happened to these. If they are many, they are read in the background."""

    paths: list[str]


class Rescan(Struct, array_like=True, tag=True):
    """Anything may have changed."""

    report: bool = False
    """Whether somebody waits to hear how it went, even if nothing has."""


class Answered(Struct, array_like=True, tag=True):
    number: int
    value: Raw


class NotAnswered(Struct, array_like=True, tag=True):
    number: int
    message: str
    retry: bool = False


class Stalled(Struct, array_like=True, tag=True):
    """Indexing cannot go on, so nobody should wait for it."""

    message: str


class IndexProgress(Struct, array_like=True, tag=True):
    """All is indexed when the two are equal."""

    done: int
    total: int
    is_restart: bool = False
    """The index was emptied, so what has been asked meanwhile would be answered from nothing."""


class PdfProgress(Struct, array_like=True, tag=True):
    """The index is ready without them."""

    waiting: int


class Wake(Struct, array_like=True, tag=True):
    """From the worker to itself: there is work to go on with."""


ToWorker = Ask | Withdraw | Refresh | ChangeHints | Rescan | Wake
FromWorker = Answered | NotAnswered | Stalled | IndexProgress | PdfProgress | MeaningStatus


def command(module: str) -> list[str]:
    """With -P, a Python file in the vault, which may be the current folder, is never imported."""
    return [sys.executable, "-P", "-m", module]


def frame(message: object) -> bytes:
    data = msgspec.msgpack.encode(message)
    return len(data).to_bytes(LENGTH_BYTES, "big") + data


def send(sink: IO[bytes], message: object) -> None:
    sink.write(frame(message))
    sink.flush()


def receive(source: IO[bytes]) -> bytes:
    """Empty at the end."""
    return source.read(int.from_bytes(source.read(LENGTH_BYTES), "big"))
