"""The real default model, downloaded once into pytest's cache."""

from pathlib import Path

import pytest

from zenith_tui.config.settings import DEFAULT_MODEL
from zenith_tui.errors import ZenithError
from zenith_tui.vault.index.meaning import model_files
from zenith_tui.vault.index.meaning.model_process import Download, ModelProcess

NOTES = {
    "Burnout.md": "Months of long hours left me drained, cynical and unable to care about my job. #health",
    "Rest.md": "Sleep, holidays and free weekends are how I unwind after a day at the office.",
    "Bread.md": "# Starter\nFeed it flour and water.\n\n# Oven\nBake the loaf in a hot iron pot.",
    "Raft.md": "A follower that hears from no leader starts an election. Error E1102 means a split vote.",
}


def cached_model(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> Path:
    """Its folder. Whatever the test starts finds it in the hub's cache, and so needs no network."""
    if missing := model_files.missing_libraries():
        pytest.skip(f"search by meaning needs {', '.join(missing)}")
    cache = request.config.cache.mkdir("huggingface")
    monkeypatch.setenv("HF_HUB_CACHE", str(cache))
    if not list(cache.glob(f"*/snapshots/*/{model_files.TOKENIZER}")):
        process = ModelProcess()
        try:
            process.submit(Download(DEFAULT_MODEL)).result(60)
        except (ZenithError, TimeoutError) as error:
            pytest.skip(f"{DEFAULT_MODEL} cannot be downloaded here: {error}")
        finally:
            process.close()
        model_files.download_record(DEFAULT_MODEL).unlink()
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    return next(cache.glob("*/snapshots/*"))
