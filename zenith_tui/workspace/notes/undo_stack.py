"""Undo that takes back the user's own edits only, however much others changed the note in between."""

from typing import NamedTuple

MAX_STEPS = 2000


class Edit(NamedTuple):
    """Put `text` in place of the characters from `start` up to `end`."""

    start: int
    end: int
    text: str

    @property
    def growth(self) -> int:
        return len(self.text) - (self.end - self.start)

    def shifted(self, by: int) -> "Edit":
        return Edit(self.start + by, self.end + by, self.text)

    def moves(self, offset: int, *, sticks_right: bool = False) -> int:
        """Where a position ends up. One that touches only new text goes to the side it sticks to."""
        if offset < self.start or (offset == self.start and (self.end > offset or not sticks_right)):
            return offset
        if offset >= self.end:
            return offset + self.growth
        return self.start + len(self.text) if sticks_right else self.start


class UndoStack(list[Edit]):
    """A stack of edits. The top one applies to the present text, the next to the result, and so on."""

    def push(self, edit: Edit) -> None:
        self.append(edit)
        del self[:-MAX_STEPS]

    def extend_top(self, edit: Edit) -> None:
        """Make one step of this edit and the top one, if both take back one run of typing or deleting."""
        top = self[-1] if self else None
        if top and not edit.text and edit.start == top.end:
            self[-1] = Edit(top.start, edit.end, top.text)
        elif top and top.start == top.end and edit.start == edit.end == top.start - len(edit.text):
            self[-1] = Edit(edit.start, edit.start, edit.text + top.text)
        else:
            self.push(edit)

    def rebase(self, outside: Edit) -> None:
        """Follow somebody else's edit. Steps that would take part of it back are forgotten."""
        for index in reversed(range(len(self))):
            step = self[index]
            if step.end <= outside.start:
                outside = outside.shifted(step.growth)
            elif outside.end <= step.start:
                self[index] = step.shifted(outside.growth)
            else:
                del self[: index + 1]
                return
