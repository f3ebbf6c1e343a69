"""All that leans on Textual's private parts, which is why its version is pinned."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import lru_cache, partial
from itertools import takewhile
from typing import Any, Literal, TypeVar, cast

import textual.strip
from rich.segment import Segment
from textual import events
from textual._styles_cache import StylesCache
from textual._xterm_parser import XTermParser
from textual.app import App
from textual.content import Content
from textual.driver import Driver
from textual.geometry import Region, Size
from textual.screen import ModalScreen, Screen
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import OptionList

from zenith_tui.signals import Signal
from zenith_tui.terminal.encoder import legacy_bytes
from zenith_tui.terminal.inputs import Input, Paste
from zenith_tui.ui.display.display import Display

log = logging.getLogger(__name__)

T = TypeVar("T")

# Textual caches this method by its unused `self`, which keeps the rows of 1,024 closed widgets alive.
_uncached = partial(StylesCache.get_inner_outer.__wrapped__, None)
StylesCache.get_inner_outer = staticmethod(lru_cache(64)(_uncached))  # type: ignore[assignment]


class _NoCache:
    def get(self, key: object) -> None:
        return None

    def __setitem__(self, key: object, value: object) -> None:
        pass


# Each strip makes seven caches, and one of them comes to hold the strip. They cost more time than they save,
# and leave thousands of cycles a frame, for which the collector stops every pane.
_NO_CACHE = _NoCache()
vars(textual.strip)["FIFOCache"] = lambda _size: _NO_CACHE


class DisplayDriver(Driver):
    def start_application_mode(self) -> None:
        # From Python 3.12 Textual makes the loop start tasks eagerly, but the loop is the whole host's.
        self._loop.set_task_factory(None)
        self._parser = XTermParser()
        self._frame: list[str] = []
        self.announce_size()

    def announce_size(self) -> None:
        size = Size(*self._embedded.terminals.size)
        self._app.post_message(events.Resize(size, size))

    def give(self, event: Input) -> None:
        """Hand an input to Textual's widgets."""
        if isinstance(event, Paste):
            self.process_message(events.Paste(event.text))
        elif data := legacy_bytes(event):
            for message in self._parser.feed(data.decode(errors="replace")):
                self.process_message(message)

    def send_message(self, message: object) -> None:
        """We are on the app's own loop, where Textual's threads would reorder input."""
        self._app.post_message(cast(events.Event, message))

    def write(self, data: str) -> None:
        self._frame.append(data)

    def flush(self) -> None:
        if frame := "".join(self._frame):
            self._frame.clear()
            self._embedded.drew.emit(frame)

    def disable_input(self) -> None:
        """Input comes from the display, which the app stops following when it ends."""

    def stop_application_mode(self) -> None:
        """Each client restores its own terminal."""

    @property
    def _embedded(self) -> "EmbeddedApp":
        return cast(EmbeddedApp, self._app)


class MainScreen(Screen[None]):
    def _compositor_refresh(self) -> None:
        """Render nothing while no terminal is attached: one that comes gets a whole frame."""
        if cast(EmbeddedApp, self.app).terminals.viewers:
            super()._compositor_refresh()
        else:
            self._compositor._dirty_regions.clear()
            self._dirty_widgets.clear()


class SeeThroughScreen(ModalScreen[T]):
    """Shows the rows of the screen below as they are, where Textual would have Rich render them again."""

    _rows_below: Sequence[Strip] = ()
    _is_render_due = False

    def _compositor_refresh(self) -> None:
        """Opening lays it out several times in a row. Render once, and let the panes go in between."""
        if not self._is_render_due:
            self._is_render_due = self.call_later(self._render_after_others)

    async def _render_after_others(self) -> None:
        await asyncio.sleep(0)
        self._is_render_due = False
        if self in self.app.screen_stack:
            super()._compositor_refresh()

    def render_lines(self, crop: Region) -> list[Strip]:
        if self._dirty_regions or not self._rows_below:
            self._dirty_regions.clear()
            below = list(takewhile(lambda screen: screen is not self, self.app.screen_stack))[-1]
            self._rows_below = [strip.discard_meta() for strip in below._compositor.render_strips()]
        rows = list(self._rows_below[crop.y : crop.bottom])
        rows += [Strip.blank(0)] * (crop.height - len(rows))  # during a resize, the two differ in size
        return [row.crop_extend(crop.x, crop.right, None) for row in rows]


class EmbeddedApp(App[None], inherit_bindings=False):
    """An app that shares its loop with the host, and has the display in place of a terminal."""

    def __init__(self, terminals: Display) -> None:
        super().__init__(driver_class=DisplayDriver, ansi_color=True)
        self.terminals = terminals
        self.drew: Signal[str] = Signal()
        """Textual has a frame to show."""
        self.failure: Exception | None = None

    def get_default_screen(self) -> Screen[None]:
        return MainScreen(id="_default")

    @property
    def driver(self) -> DisplayDriver:
        return cast(DisplayDriver, self._driver)

    @property
    def has_toasts(self) -> bool:
        return bool(self._notifications)

    def is_showing(self, widget: Widget) -> bool:
        """`is_attached` without its walk to the root: a widget is detached before its parent is."""
        return widget._parent is not None and not (self._exit or self.failure)

    def copy_to_clipboard(self, text: str) -> None:
        self._clipboard = text
        self.terminals.copy(text)

    def _handle_exception(self, error: Exception) -> None:
        """Log it and end, where Textual would render a traceback with every local, notes' text included."""
        log.error("The interface failed", exc_info=error)
        self.failure = self.failure or error
        self._close_messages_no_wait()


def as_active(app: App[Any]) -> AbstractContextManager[None]:
    """Textual finds its app in a context variable, which the host's own tasks lack."""
    return app._context()


def set_border_text(widget: Widget, edge: Literal["top", "bottom"], text: Content) -> None:
    """Textual's own setters repaint the whole widget, with all that lies in it."""
    one_line = text.expand_tabs(4).split()[0] if text else None
    setattr(widget, "_border_title" if edge == "top" else "_border_subtitle", one_line)
    width, height = widget.outer_size
    row = Region(0, 0 if edge == "top" else height - 1, width, 1)
    widget.refresh(row.translate(-widget.content_offset))


class LazyStrip(Strip):
    """A strip whose segments are only built if something asks for them."""

    __slots__ = ()

    def __init__(self, width: int) -> None:
        super().__init__([], width)
        del self._segments

    def build_segments(self) -> list[Segment]:
        raise NotImplementedError

    def __getattr__(self, name: str) -> list[Segment]:
        if name != "_segments":
            raise AttributeError(name)
        self._segments = self.build_segments()
        return self._segments


class PageSafeList(OptionList):
    def _move_page(self, direction: Literal[-1, 1]) -> None:
        if self.scrollable_content_region:  # with no room it has no lines, and Textual fails on that
            super()._move_page(direction)
