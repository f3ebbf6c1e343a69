import time
from types import SimpleNamespace

import pytest

from tests.support.waiting import eventually
from zenith_tui.workspace.panes import output_scheduler
from zenith_tui.workspace.panes.output_scheduler import SMALL, OutputScheduler, PaneOutput


class Program:
    """Both ends of a stream: the child that it pauses, and an emulator that uses up a turn on each piece."""

    def __init__(self, shared: OutputScheduler, name: str, order: list[str]) -> None:
        self.fed, self.paused = b"", False
        self.tty: SimpleNamespace | None = None
        self.stream = PaneOutput(shared, self._feed, lambda: order.append(name))
        self.stream.follow(self)  # type: ignore[assignment]

    def _feed(self, data: bytes) -> None:
        self.fed += data
        time.sleep(output_scheduler.TURN)

    def pause(self) -> None:
        self.paused = True

    def resume(self) -> None:
        self.paused = False


async def test_floods_take_turns_while_their_programs_wait() -> None:
    shared, order, flood = OutputScheduler(), [], bytes(range(256)) * (2 * SMALL // 256)
    programs = [Program(shared, name, order) for name in "ab"]
    for program in programs:
        program.stream.receive(flood)
    assert all(program.paused for program in programs)
    await eventually(lambda: not any(program.paused for program in programs))
    assert "".join(order).startswith("aabab")
    assert [program.fed for program in programs] == [flood, flood]


def test_pieces_are_sized_to_the_pace_of_the_output(monkeypatch: pytest.MonkeyPatch) -> None:
    now, sizes = [0.0], []

    def feed(piece: bytes) -> None:
        sizes.append(len(piece))
        now[0] += piece.count(b"s") / 2**18 + piece.count(b"q") / 2**30

    monkeypatch.setattr(output_scheduler, "time", SimpleNamespace(perf_counter=lambda: now[0]))
    stream = PaneOutput(OutputScheduler(), feed, lambda: None)
    stream.hold()
    stream.receive(b"q" * 30_000 + b"s" * 30_000)
    while not stream.take_turn(2**-8):
        pass
    assert (max(sizes), sizes[-3:-1]) == (output_scheduler.LONGEST_PIECE, [1024, 1024])


async def test_a_stream_is_read_between_its_pieces_but_an_echo_is_not() -> None:
    program, ready = Program(OutputScheduler(), "", []), [b"b" * SMALL, b"c"]
    program.tty = SimpleNamespace(read_more=lambda: ready.pop(0) if ready else b"")
    program.stream.receive(b"x")
    assert (program.fed, len(ready)) == (b"x", 2)
    program.stream.receive(b"a" * SMALL)
    assert program.paused
    await eventually(lambda: not program.paused)
    assert program.fed == b"x" + b"a" * SMALL + b"b" * SMALL + b"c"


async def test_other_panes_wait_for_an_echo(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(output_scheduler, "ECHO_PATIENCE", 60)
    monkeypatch.setattr(output_scheduler, "TYPING_TIME", 60)
    shared, order = OutputScheduler(), []
    typed_in, other = Program(shared, "echo", order), Program(shared, "other", order)
    typed_in.stream.note_key()
    other.stream.receive(b"news")
    typed_in.stream.receive(b"x")
    await eventually(lambda: other.fed)
    assert order == ["echo", "other"]


async def test_they_do_not_wait_for_one_that_never_comes() -> None:
    shared = OutputScheduler()
    silent, other = Program(shared, "", []), Program(shared, "", [])
    silent.stream.note_key()
    other.stream.receive(b"news")
    assert await eventually(lambda: other.fed) == b"news"


async def test_last_words_are_drawn_in_order_before_an_exit() -> None:
    program = Program(OutputScheduler(), "", [])
    program.stream.receive(b"a" * 3 * SMALL)
    program.stream.receive(b"b")
    program.stream.catch_up()
    assert program.fed == b"a" * 3 * SMALL + b"b"
