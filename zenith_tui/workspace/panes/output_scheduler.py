"""Shares the event loop between the panes' output and the user's typing.

A pane's output is emulated for a short turn at a time, and its program waits meanwhile. While the
user types, turns shrink and other panes rest between them, so that a key finds the loop idle.
"""

import asyncio
import time
from collections import deque
from collections.abc import Callable

from zenith_tui.process.child import Child

ECHO = 512
"""After this little, more is unlikely, and the paint should not wait for another system call."""
SMALL = 4096
"""Output up to this size is no flood."""
SHORTEST_PIECE, LONGEST_PIECE = 512, 4096
TURN = 0.004
TURN_WHILE_TYPING = 0.0003
REST_WHILE_TYPING = 0.002
TYPING_TIME = 0.5
"""After a key, more are expected for this long."""
ECHO_PATIENCE = 0.005
"""Other panes wait for a key's echo, but no longer than this."""


class OutputScheduler:
    def __init__(self) -> None:
        self._waiting: deque[PaneOutput] = deque()
        self._next_turn: asyncio.Handle | None = None
        self._typed_in: PaneOutput | None = None
        self._typed_at = -TYPING_TIME
        self._echoed = True

    def note_key(self, stream: "PaneOutput") -> None:
        self._typed_in, self._typed_at, self._echoed = stream, time.monotonic(), False

    def offer(self, stream: "PaneOutput", size: int) -> None:
        """The stream has new output of this size, and none left from before."""
        since_key = time.monotonic() - self._typed_at
        if stream is self._typed_in:
            self._echoed = True
            turn = TURN if size <= SMALL or since_key > TYPING_TIME else TURN_WHILE_TYPING
        elif since_key < TYPING_TIME:
            turn = TURN_WHILE_TYPING if size <= SMALL and not self._awaits_echo(since_key) else 0
        else:
            turn = 0 if self._waiting and size > SMALL else TURN
        if not (turn and stream.take_turn(turn)):
            stream.hold()
            self._waiting.append(stream)
            self._schedule()

    def _awaits_echo(self, since_key: float) -> bool:
        return not self._echoed and since_key < ECHO_PATIENCE

    def _schedule(self) -> None:
        if self._waiting and not self._next_turn:
            is_typing = time.monotonic() - self._typed_at < TYPING_TIME
            rest = REST_WHILE_TYPING if is_typing and self._typed_in not in self._waiting else 0
            self._next_turn = asyncio.get_running_loop().call_later(rest, self._give_turn)

    def _give_turn(self) -> None:
        self._next_turn = None
        since_key = time.monotonic() - self._typed_at
        try:
            if self._typed_in in self._waiting or not self._awaits_echo(since_key):
                stream = self._waiting.popleft()
                if not stream.take_turn(TURN_WHILE_TYPING if since_key < TYPING_TIME else TURN):
                    self._waiting.append(stream)
        finally:
            self._schedule()


class PaneOutput:
    """One pane's output. `feed` gets it in pieces, and `fed` is called at the end of each turn."""

    def __init__(
        self, scheduler: OutputScheduler, feed: Callable[[bytes], None], fed: Callable[[], None]
    ) -> None:
        self._child: Child | None = None
        self._scheduler, self._feed, self._fed = scheduler, feed, fed
        self._data = bytearray()
        self._held = False
        self._bytes_per_second = SMALL / TURN

    def follow(self, child: Child) -> None:
        self._child = child

    def receive(self, data: bytes) -> None:
        self._data += data
        if not self._held:
            self._scheduler.offer(self, len(data))

    def note_key(self) -> None:
        self._scheduler.note_key(self)

    def hold(self) -> None:
        self._held = True
        if self._child:
            self._child.pause()

    def take_turn(self, seconds: float) -> bool:
        """Returns whether nothing is left.

        A terminal holds 4 kB, and the kernel takes a while to refill it. So a stream is read between
        its pieces, and the refills cost no waiting.
        """
        if self._data:
            tty = self._child.tty if self._child and (self._held or len(self._data) > ECHO) else None
            deadline = time.perf_counter() + seconds
            while self._data and seconds > 0:
                seconds = deadline - self._feed_piece(seconds)
                if tty and not self._data:
                    self._data += tty.read_more()
            self._fed()
        if self._held and not self._data:
            self._held = False
            if self._child:
                self._child.resume()
        return not self._data

    def catch_up(self) -> None:
        if self._data:
            while self._data:
                self._feed_piece(TURN)
            self._fed()

    def _feed_piece(self, seconds: float) -> float:
        """A piece cannot be interrupted, so it is sized by the pace of the last. Returns when it ended."""
        size = int(min(max(self._bytes_per_second * seconds, SHORTEST_PIECE), LONGEST_PIECE))
        piece = bytes(self._data[:size])
        del self._data[:size]
        began = time.perf_counter()
        self._feed(piece)
        ended = time.perf_counter()
        if len(piece) >= SHORTEST_PIECE and ended > began:
            self._bytes_per_second = len(piece) / (ended - began)
        return ended
