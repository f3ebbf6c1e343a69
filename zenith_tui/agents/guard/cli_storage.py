"""Where the CLIs keep what was said to them. Any of it may hold a private note's words. It all blocks."""

import contextlib
import os
import shutil
import sys
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from zenith_tui import paths
from zenith_tui.agents.environment import environment_for
from zenith_tui.agents.launch import Launch
from zenith_tui.agents.launch_modes import InPane
from zenith_tui.agents.profile import Profile
from zenith_tui.agents.recipes import StorageRecipe
from zenith_tui.agents.templates import expanded, filled

STAND_INS = ".zenith-tui"
LAUNCHES, MEMORIES = f"{STAND_INS}/launches", f"{STAND_INS}/memory"


@dataclass(frozen=True)
class CliStorage:
    """One profile's `[storage]`, with the variables of one account."""

    folder: Path
    recipe: StorageRecipe
    env: Mapping[str, str]
    is_own: bool
    """It is that of the CLI which is being launched."""

    @classmethod
    def of(cls, recipe: StorageRecipe, env: Mapping[str, str], cwd: Path, *, is_own: bool = True) -> Self:
        return cls(Path(cwd, expanded(recipe.folder, env)).resolve(), recipe, env, is_own)

    @property
    def temporary(self) -> set[Path]:
        values = {"uid": ""}
        if sys.platform != "win32":
            values["uid"] = str(os.getuid())
        return {self.folder / expanded(filled(each, values), self.env) for each in self.recipe.temporary}

    @property
    def log_files(self) -> list[Path]:
        return [self.folder / name for name in self.recipe.logs if not name.endswith("/")]

    @property
    def log_folders(self) -> list[Path]:
        return [self.folder / name for name in self.recipe.logs if name.endswith("/")]

    @property
    def conversation_folders(self) -> list[Path]:
        return [self.folder / name for name in self.recipe.conversations]

    @property
    def database_folder(self) -> Path:
        return Path(self.env.get(self.recipe.database_variable) or self.folder).resolve()

    @property
    def database_patterns(self) -> list[Path]:
        """Only the name is a pattern. It takes in the journals."""
        return [self.database_folder / f"{expanded(name, self.env)}*" for name in self.recipe.databases]

    def temporary_apart_from(self, in_use: Collection[Path]) -> list[Path]:
        """Those that can be hidden, as the launch does not work in them."""
        folders = sorted(map(Path.resolve, self.temporary))
        return [folder for folder in folders if not any(each.is_relative_to(folder) for each in in_use)]

    def guarded_memory(self, vault: Path) -> Path:
        """Another vault's guard does not hide this one's private notes, so each has its own."""
        return self.folder / MEMORIES / paths.vault_key(vault)

    def tell_of_memory(self, launch: Launch) -> None:
        """Once, in a pane, if the CLI would seem to have forgotten what it knew."""
        guarded = self.guarded_memory(launch.context.vault)
        known = (file for each in self.recipe.memory for file in self.folder.glob(f"{each}/*.md"))
        is_due = self.is_own and isinstance(launch.context.mode, InPane) and not (guarded / ".told").exists()
        if is_due and any(known):
            (paths.private_dir(guarded) / ".told").touch()
            launch.notices.append(
                f"{launch.profile.title}'s memory may hold private text, so under guard it starts a new one. "
                f"To keep any of the old, copy it from {self.folder} to the same place in {guarded}."
            )

    def make_places(self) -> None:
        """Or one that a CLI made later would be in view."""
        paths.private_dir(self.folder / LAUNCHES)
        for file in self.log_files:
            os.close(os.open(file, os.O_CREAT | os.O_RDONLY, 0o600))
        for folder in self.conversation_folders + self.log_folders:
            if not any(paths.private_dir(folder).iterdir()):
                (folder / ".keep").touch()  # a CLI clears empty folders away


def storages_for(launch: Launch, profiles: Iterable[Profile]) -> list[CliStorage]:
    """Of every CLI that has run here or could, the launch's own first."""
    found: dict[Path, CliStorage] = {}
    others = [(each, environment_for(each, launch.context.env)) for each in profiles]
    for profile, env in [(launch.profile, launch.env), *others]:
        if recipe := profile.storage:
            storage = CliStorage.of(recipe, env, launch.cwd, is_own=env is launch.env)
            could_run = storage.is_own or shutil.which(profile.words[0], path=env.get("PATH"))
            with contextlib.suppress(OSError):  # then neither can the CLI make it
                if could_run:
                    paths.private_dir(storage.folder)
            if os.path.isdir(storage.folder):
                found.setdefault(storage.folder, storage)
    return list(found.values())
