"""One line of the screen, and the dialogs that change its value."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from textual.app import App

from zenith_tui.config.toml_files import BOOLEANS
from zenith_tui.errors import ZenithError
from zenith_tui.ui.settings.typed_values import Form, form_of
from zenith_tui.ui.widgets.dialogs import pick, prompt

Save = Callable[[Any], object]


@dataclass(frozen=True)
class EditableRow:
    label: str
    value: str
    about: str
    edit: Callable[[], object]
    reset: Callable[[], object] | None = None
    """Only for a value that the user has set. Both may be coroutine functions."""
    note: str = ""


async def edit_value(app: App[Any], key: str, value: Any, save: Save, choices: Sequence[str] = ()) -> None:
    if isinstance(value, bool) and not choices:
        save(not value)
    elif not choices:
        await edit_text(app, key, value, save, form_of(key, value))
    elif (chosen := await pick(app, key, [(choice or "none", choice) for choice in choices])) is not None:
        save(BOOLEANS.get(chosen, chosen) if BOOLEANS.keys() <= set(choices) else chosen)


async def edit_text(app: App[Any], label: str, value: Any, save: Save, form: Form) -> Any:
    """Asks again, with what was typed, until `save` accepts it. Gives its result, or None if cancelled."""
    title = f"{label} ({form.hint})" if form.hint else label
    text: str | None = form.write(value)
    while (text := await prompt(app, title, text or "")) is not None:
        try:
            return save(form.read(text.strip()))
        except ZenithError as error:
            app.notify(str(error), severity="error")
    return None
