"""All that leans on Textual's private parts, which is why its version is pinned."""

import asyncio
import logging
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from functools import lru_cache, partial
from typing import Any, Literal, TypeVar, cast

import textual.strip
from rich.segment import Segment
from textual import events
from textual._compositor import Compositor, CompositorMap, ReflowResult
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
from zenith_tui.ui.compositor import compose_frame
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
        self.announce_size()

    def announce_size(self) -> None:
        size = Size(*cast(EmbeddedApp, self._app).terminals.size)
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
        """The app composes its own frames."""

    def disable_input(self) -> None:
        """Input comes from the display, which the app stops following when it ends."""

    def stop_application_mode(self) -> None:
        """Each client restores its own terminal."""


class _Compositor(Compositor):
    """Compares each layout with the last one.

    Textual's compares it with a map that is made afresh if anything asks for a widget's place in between.
    A widget that has appeared or changed its size by then gets no Show or Resize event.
    """

    def __init__(self) -> None:
        super().__init__()
        self._laid_out: CompositorMap = {}

    def reflow(self, parent: Widget, size: Size) -> ReflowResult:
        self._full_map = self._laid_out
        result = super().reflow(parent, size)
        self._laid_out = self._full_map
        return result

    def clear(self) -> None:
        super().clear()
        self._laid_out = {}


class _ComposedScreen(Screen[T]):
    def __init__(self, *, id: str | None = None) -> None:  # noqa: A002
        super().__init__(id=id)
        self._compositor = _Compositor()

    def _compositor_refresh(self) -> None:
        cast(EmbeddedApp, self.app).repaint(self._compositor._dirty_regions)
        self._compositor._dirty_regions.clear()
        self._dirty_widgets.clear()

    def _screen_resized(self, size: Size) -> None:
        if size != self._compositor.size:  # Textual says so of every screen whenever a dialog opens
            super()._screen_resized(size)


class SeeThroughScreen(_ComposedScreen[T], ModalScreen[T]):
    """Only its widgets are drawn, over the screens below."""

    def _on_screen_resume(self, event: events.ScreenResume) -> None:
        event.refresh_styles = False  # Textual's own handler follows, and would style each widget again


class EmbeddedApp(App[None], inherit_bindings=False):
    """An app that shares its loop with the host, and has the display in place of a terminal."""

    def __init__(self, terminals: Display) -> None:
        super().__init__(driver_class=DisplayDriver, ansi_color=True)
        self.terminals = terminals
        self.drew: Signal[str] = Signal()
        """Textual has a frame to show."""
        self.failure: Exception | None = None
        self.repaints = 0
        """How often Textual has asked for one. No widget moves in between."""
        self._changed: set[Region] = set()

    def get_default_screen(self) -> Screen[None]:
        return _ComposedScreen[None](id="_default")

    @property
    def _background_screens(self) -> list[Screen[Any]]:
        """All show round a dialog. Textual would resize and update only the one next below."""
        return self._screen_stack[:-1]

    @property
    def driver(self) -> DisplayDriver:
        return cast(DisplayDriver, self._driver)

    @property
    def has_toasts(self) -> bool:
        return bool(self._notifications._notifications and self._notifications)  # the second tells the time

    def is_showing(self, widget: Widget) -> bool:
        """`is_attached` without its walk to the root: a widget is detached before its parent is."""
        return widget._parent is not None and not (self._exit or self.failure)

    def repaint(self, regions: Iterable[Region]) -> None:
        """In a turn of its own, after any others: opening a dialog lays it out several times in a row."""
        self.repaints += 1
        if self.terminals.viewers:  # one that attaches later gets a whole frame
            was_due = bool(self._changed)
            self._changed.update(regions)
            if self._changed and not was_due:
                asyncio.get_running_loop().call_soon(self._send_frame)

    def _send_frame(self) -> None:
        changed, self._changed = self._changed, set()
        if not self.screen_stack or self._exit:
            return
        try:
            frame = compose_frame(self._layers(), changed, self.console)
        except Exception as error:
            self._handle_exception(error)
            return
        x, y = self.screen.outer_size.clamp_offset(self.cursor_position)  # where an input method shows
        self.drew.emit(f"{frame}\x1b[{y + 1};{x + 1}H")
        self._update_mouse_over(self.screen)

    def _layers(self) -> Iterator[tuple[Widget, Region, Region]]:
        for screen in reversed(self.screen_stack):
            for widget, (region, clip) in screen._compositor.visible_widgets.items():
                if widget._parent is not None and not isinstance(widget, SeeThroughScreen):
                    yield widget, region, region.intersection(clip)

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
