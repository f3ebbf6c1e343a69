"""How far search by meaning has come, and the words for that in `doctor`, `index` and the status line."""

from typing import Literal

from msgspec import Struct

from zenith_tui.config.settings import DEFAULT_MODEL
from zenith_tui.wording import counted

FEW_NOTES = 20
"""So many may wait for their vectors, as after any edit, without anyone being told."""
_USABLE_SHARE = 0.9


class MeaningStatus(Struct, array_like=True, tag=True, frozen=True):
    state: Literal["off", "foreign", "unsupported", "unasked", "downloading", "embedding", "ready", "failed"]
    done: int = 0
    total: int = 0
    """Bytes of a download, or else notes and PDFs."""
    reason: str = ""

    @property
    def is_busy(self) -> bool:
        return self.state in ("downloading", "embedding")

    @property
    def is_usable(self) -> bool:
        """With many notes left out, those that have vectors would crowd out better hits."""
        is_nearly_ready = self.total - self.done <= FEW_NOTES or self.done >= self.total * _USABLE_SHARE
        return self.state in ("ready", "embedding") and self.done > 0 and is_nearly_ready

    @property
    def progress(self) -> str:
        """Empty if there is nothing to wait for."""
        if self.state == "downloading":
            return "downloading the model" + (f" {self.done * 100 // self.total}%" if self.total else "")
        is_long = self.state == "embedding" and self.total - self.done > FEW_NOTES
        return f"embedding {self.done:,}/{self.total:,}" if is_long else ""

    def explain(self) -> tuple[str, str]:
        """What search does now and why, and what the user can do about it."""
        if self.state == "ready":
            return f"Search by meaning covers {counted(self.total, 'file')}.", ""
        counts = f"{self.done:,} of {self.total:,} files"
        finish = "It goes on while zenith-tui runs. To finish it now, run `zenith-tui index --wait`."
        if self.is_usable:
            return f"Search by meaning covers {counts}.", finish
        why, fix = {
            "off": ("semantic_search is off.", "Set semantic_search = true to search by meaning too."),
            "foreign": (
                "the default model knows only English, and many of these notes are in another language.",
                "Set semantic_model to an ONNX sentence model for that language.",
            ),
            "unsupported": (
                f"this installation lacks {self.reason}.",
                "Install them beside zenith-tui, if they have wheels for this system.",
            ),
            "unasked": (
                "the model for search by meaning is not downloaded until you agree.",
                "Run `zenith-tui index --wait` in a terminal, or set semantic_search = true.",
            ),
            "downloading": ("the model is not downloaded yet.", finish),
            "embedding": (f"only {counts} are embedded so far.", finish),
            "failed": (
                self.reason,
                "Check the network and semantic_model, then run `zenith-tui index --wait`.",
            ),
        }[self.state]
        return f"Search goes by words alone: {why}", fix


def download_question(model: str) -> str:
    size = " (23 MB)" if model == DEFAULT_MODEL else ""
    return (
        f"Searches can also find notes that say the same in other words. That needs the model {model}{size}, "
        "downloaded once from Hugging Face. It runs on this machine, and your notes are sent nowhere."
    )
