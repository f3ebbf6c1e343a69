"""One attached terminal."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress

from zenith_tui.signals import Signal, Timer, in_background
from zenith_tui.terminal.decoder import InputDecoder
from zenith_tui.terminal.emoji_probe import EmojiProbe
from zenith_tui.terminal.inputs import Input
from zenith_tui.terminal.render import reduce_colors
from zenith_tui.ui.display import escapes

BACKLOG = 256 * 1024
"""With this much unsent, the terminal has stalled: frames are dropped, and it is repainted later."""
MAX_SIZE = 2000, 1000


class Viewer:
    def __init__(
        self,
        writer: asyncio.StreamWriter,
        size: tuple[int, int],
        env: Mapping[str, str],
        *,
        output: Callable[[bytes], bytes],
        dismiss: Callable[[str], None],
    ) -> None:
        """`output` wraps bytes for the writer. `dismiss` sends the terminal away, with a reason."""
        self.env = env
        self.depth = escapes.color_depth(env)
        self._decoder = InputDecoder()
        self.emoji_probe = EmojiProbe()
        self._flush_timer = Timer()
        self.focused = True
        self._stalled = False
        self.caught_up: Signal[()] = Signal()
        self._writer, self._output, self.dismiss = writer, output, dismiss
        writer.transport.set_write_buffer_limits(high=BACKLOG, low=0)
        self.resize(size)

    def resize(self, size: tuple[int, int]) -> None:
        self.size = min(size[0] or 80, MAX_SIZE[0]), min(size[1] or 24, MAX_SIZE[1])

    def set_focused(self, focused: bool) -> None:
        self.focused = focused

    def read(self, data: bytes, deliver: Callable[[list[Input]], None]) -> None:
        """What may be only the start of a sequence is delivered after a pause, if nothing follows."""
        decoder = self._decoder
        self.stop_reading()
        deliver(decoder.feed(data))
        if decoder.pending:
            self._flush_timer.start(decoder.patience, lambda: deliver(decoder.flush()))

    def stop_reading(self) -> None:
        self._flush_timer.cancel()

    def show(self, frame: str) -> None:
        self.send(reduce_colors(frame, self.depth))

    def send(self, text: str) -> None:
        transport = self._writer.transport
        if self._stalled or transport.is_closing():
            return
        if transport.get_write_buffer_size() > BACKLOG:
            self._stalled = True
            in_background(self._catch_up())
        else:
            transport.write(self._output(text.encode(errors="replace")))

    async def _catch_up(self) -> None:
        with suppress(OSError):
            await self._writer.drain()
            self._stalled = False
            self.caught_up.emit()
