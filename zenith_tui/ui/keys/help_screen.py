"""Every action with its keys, as they are bound now."""

from itertools import groupby

from textual.content import Content
from textual.widgets import OptionList, Static
from textual.widgets.option_list import Option

from zenith_tui.ui.keys.keymap import Keymap, pretty
from zenith_tui.ui.widgets.choice_list import ChoiceList
from zenith_tui.ui.widgets.dialogs import Box, Dialog


class Help(Dialog[str]):
    DEFAULT_CSS = """
    Help Box { width: 80; height: 100%; max-height: 50; }
    Help Static { margin-bottom: 1; }
    Help OptionList { height: 1fr; max-height: 100%; text-wrap: nowrap; text-overflow: ellipsis; }
    """

    def __init__(self, keymap: Keymap) -> None:
        prefixes = " or ".join(map(pretty, keymap.prefixes))
        options = []
        for group, actions in groupby(keymap.actions.values(), key=lambda action: action.group):
            options.append(Option(Content.styled(group, "bold ansi_blue"), disabled=True))
            for action in actions:
                direct = [f"{pretty(key)} alone" for key, bound in keymap.direct.items() if bound is action]
                keys = " ".join([*keymap.keys_of(action.name), *direct])
                label = Content.assemble(
                    (f"  {keys:<16}", "bold"), f"{action.title:<36}", (action.name, "dim")
                )
                options.append(Option(label, id=action.name))
        advice = (
            f"Press {prefixes}, then a key; twice sends it to the pane. Drag a border to resize, "
            "and click ≡ for a pane's menu. The `keys` setting rebinds by the names on the right."
        )
        content = Static(advice, markup=False), ChoiceList(*options)
        super().__init__(Box("Keys", "Enter runs · Esc closes", *content))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.finish(event.option_id)
