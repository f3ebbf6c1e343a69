"""An open note: its text, selection, undo and anchors. No I/O.

The text is one string with LF line ends, and every position is an offset into it. Copying 2 MB for a
keystroke takes under a millisecond, so nothing cleverer is needed.
"""

import math
import time
from collections.abc import Sequence

from zenith_tui.signals import Signal
from zenith_tui.workspace.notes.undo_stack import Edit, UndoStack

CONFLICT_OPENING = "<<<<<<< yours\n"


class Buffer:
    def __init__(self, path: str, text: str, base: str | None = None) -> None:
        self.path = path
        self.text = text
        self.base = text if base is None else base
        """What the file held when it was last read or written."""
        self.missing = False
        self.problem = ""
        """Why the last save failed."""
        self.editing = False
        self.typed_at = -math.inf
        """When the user last typed, by `time.monotonic`."""
        self.top = 0
        """The first character on screen."""
        self.mark = 0
        """The fixed end of the selection; the cursor is the other."""
        self.cursor = 0
        self.anchors: list[Anchor] = []
        self.edited: Signal[Edit] = Signal()
        self.moved: Signal[()] = Signal()
        """The selection or the anchors changed."""
        self._undo, self._redo = UndoStack(), UndoStack()
        self._typing = False

    @property
    def dirty(self) -> bool:
        return self.text != self.base

    @property
    def conflicted(self) -> bool:
        """Whether the text holds both sides of a clash. Such text is not saved unasked."""
        return CONFLICT_OPENING in self.text and self.text.count(CONFLICT_OPENING) > self.base.count(
            CONFLICT_OPENING
        )

    @property
    def selection(self) -> tuple[int, int]:
        return min(self.mark, self.cursor), max(self.mark, self.cursor)

    @property
    def selected_text(self) -> str:
        return self.text[slice(*self.selection)]

    def line_start(self, offset: int) -> int:
        return self.text.rfind("\n", 0, offset) + 1

    def line_end(self, offset: int) -> int:
        found = self.text.find("\n", offset)
        return len(self.text) if found < 0 else found

    def line_of(self, offset: int) -> int:
        """Counted from 1."""
        return self.text.count("\n", 0, offset) + 1

    def offset_of(self, line: int) -> int:
        """The start of a line counted from 1, or of the last line if there are fewer."""
        return len(self.text) - len(self.text.split("\n", min(max(line - 1, 0), len(self.text)))[-1])

    def rename(self, path: str) -> None:
        self.path = path

    def set_editing(self, editing: bool) -> None:
        self.editing = editing

    def set_problem(self, problem: str) -> None:
        self.problem = problem

    def set_missing(self, missing: bool) -> None:
        self.missing = missing

    def rebase(self, on_disk: str) -> None:
        self.base, self.missing = on_disk, False

    def scroll_to(self, offset: int) -> None:
        self.top = offset

    def select(self, mark: int, cursor: int | None = None) -> None:
        self.mark = min(max(mark, 0), len(self.text))
        self.cursor = self.mark if cursor is None else min(max(cursor, 0), len(self.text))
        self._typing = False
        self.moved.emit()

    def type(self, text: str, over: tuple[int, int] | None = None) -> None:
        """Replace the selection, or a range, and put the cursor after it. A word is one undo step."""
        start, end = over or self.selection
        if start == end and not text:
            return
        one_key = len(text) + end - start == 1
        inverse = self._apply(Edit(start, end, text))
        if self._typing and one_key and not text.isspace():
            self._undo.extend_top(inverse)
        else:
            self._undo.push(inverse)
        self._redo.clear()
        self.select(start + len(text))
        self._typing, self.typed_at = one_key, time.monotonic()

    def replace(self, start: int, end: int, text: str) -> None:
        """One undo step that leaves the cursor in the text where it was."""
        self._undo.push(self._apply(Edit(start, end, text)))
        self._redo.clear()
        self.select(self.mark, self.cursor)

    def undo(self) -> None:
        self._step(self._undo, self._redo)

    def redo(self) -> None:
        self._step(self._redo, self._undo)

    def absorb(self, edits: Sequence[Edit]) -> None:
        """Take in others' edits, given in order as places in the present text. Undo leaves them alone."""
        if not edits:
            return
        pieces, done = list[str](), 0
        for edit in edits:
            pieces += self.text[done : edit.start], edit.text
            done = edit.end
        self.text = "".join([*pieces, self.text[done:]])
        for edit in reversed(edits):
            self._follow(edit)
            self._undo.rebase(edit)
            self._redo.rebase(edit)
        start, end = edits[0].start, edits[-1].end
        self.edited.emit(Edit(start, end, self.text[start : end + sum(edit.growth for edit in edits)]))
        self.moved.emit()

    def anchor(self, start: int, end: int) -> "Anchor":
        """A range that follows later edits. The caller must release it."""
        anchor = Anchor(self, start, end)
        self.anchors.append(anchor)
        self.moved.emit()
        return anchor

    def _step(self, source: UndoStack, target: UndoStack) -> None:
        if source:
            edit = source.pop()
            target.push(self._apply(edit))
            self.select(edit.start + len(edit.text))

    def _apply(self, edit: Edit) -> Edit:
        """Returns the edit that takes this one back."""
        inverse = Edit(edit.start, edit.start + len(edit.text), self.text[edit.start : edit.end])
        self.text = self.text[: edit.start] + edit.text + self.text[edit.end :]
        self._follow(edit)
        self.edited.emit(edit)
        return inverse

    def _follow(self, edit: Edit) -> None:
        self.top, self.mark, self.cursor = map(edit.moves, (self.top, self.mark, self.cursor))
        for anchor in self.anchors:
            anchor.follow(edit)


class Anchor:
    """The place where an answer will land. What is typed at either edge stays outside it."""

    def __init__(self, buffer: Buffer, start: int, end: int, original: str | None = None) -> None:
        self.buffer = buffer
        self.start, self.end = start, end
        self.original = self.text if original is None else original

    @property
    def text(self) -> str:
        return self.buffer.text[self.start : self.end]

    @property
    def edited(self) -> bool:
        return self.text != self.original

    def replace(self, text: str) -> None:
        self.buffer.replace(self.start, self.end, _with_line_feeds(text))

    def insert(self, offset: int, text: str) -> None:
        self.buffer.replace(offset, offset, _with_line_feeds(text))

    def on_a_copy(self) -> "Anchor":
        """The same place in a copy of the buffer, to try an answer out."""
        return Anchor(Buffer(self.buffer.path, self.buffer.text), self.start, self.end, self.original)

    def release(self) -> None:
        if self in self.buffer.anchors:
            self.buffer.anchors.remove(self)
            self.buffer.moved.emit()

    def follow(self, edit: Edit) -> None:
        self.end = edit.moves(self.end)
        self.start = min(edit.moves(self.start, sticks_right=True), self.end)


def _with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n")
