"""Shares the event loop between the panes' output and the user's typing.

A pane's output is emulated for a short turn at a time, and its program waits meanwhile. While the
user types, turns shrink and other panes rest between them, so that a key finds the loop idle.
"""

import asyncio
import math
import time
from collections import deque
from collections.abc import Callable

from zenith_tui.process.child import Child

SMALL = 4096
"""Output up to this size may be an echo."""
SHORTEST_PIECE, LONGEST_PIECE = 512, 8192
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
        self.child: Child | None = None
        self._scheduler, self._feed, self._fed = scheduler, feed, fed
        self._data = b""
        self._position = 0
        self._held = False
        self._bytes_per_second = SMALL / TURN

    def receive(self, data: bytes) -> None:
        self._data, self._position = self._data[self._position :] + data, 0
        if not self._held:
            self._scheduler.offer(self, len(data))

    def note_key(self) -> None:
        self._scheduler.note_key(self)

    def hold(self) -> None:
        self._held = True
        if self.child:
            self.child.pause()

    def take_turn(self, seconds: float) -> bool:
        """Returns whether nothing is left."""
        self.catch_up(seconds)
        if self._held and not self._data:
            self._held = False
            if self.child:
                self.child.resume()
        return not self._data

    def catch_up(self, seconds: float = math.inf) -> None:
        """A piece cannot be interrupted, so each is sized to the time left, at the pace of the last."""
        if not self._data:
            return
        now = time.perf_counter()
        deadline = now + seconds
        while self._position < len(self._data) and now < deadline:
            size = int(min(max(self._bytes_per_second * (deadline - now), SHORTEST_PIECE), LONGEST_PIECE))
            piece = self._data[self._position : self._position + size]
            self._position += len(piece)
            self._feed(piece)
            began, now = now, time.perf_counter()
            if len(piece) >= SHORTEST_PIECE and now > began:
                self._bytes_per_second = len(piece) / (now - began)
        if self._position >= len(self._data):
            self._data, self._position = b"", 0
        self._fed()
