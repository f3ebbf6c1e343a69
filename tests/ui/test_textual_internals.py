from pathlib import Path

from textual import events
from textual.widgets import Static

from tests.support.app import running_app


class Measured(Static):
    DEFAULT_CSS = "Measured { dock: top; height: 1; }"
    told_width = 0

    def on_resize(self, event: events.Resize) -> None:
        self.told_width = event.size.width


async def test_a_widget_is_told_its_size_though_its_place_was_asked_for_before_the_layout(root: Path) -> None:
    async with running_app(root, (60, 14)) as (app, user):
        await app.screen.mount(widget := Measured())
        await user.until(lambda: widget.told_width == 60)
        widget.styles.width = 30
        app.screen._clear_arrangement_cache()
        app.screen._compositor.update_widgets({Static()})  # as when a widget out of view is refreshed
        assert widget.region.width == 30
        await user.until(lambda: widget.told_width == 30)
