"""Making and removing git worktrees. It blocks: use a thread."""

import contextlib
from pathlib import Path
from typing import NamedTuple

from zenith_tui.errors import ZenithError, printable
from zenith_tui.wording import some_of
from zenith_tui.workspace.repositories.checkout_diff import SUBMODULE
from zenith_tui.workspace.repositories.git import Repository

NAMES_SHOWN = 3


class Worktree(NamedTuple):
    folder: Path
    branch: str


class HoldsIgnoredFiles(ZenithError):
    """They may be mere build products, which only the user can tell."""


def checkouts(repository: Repository) -> list[Worktree]:
    """The main one first."""
    found = []
    for record in repository.git.line("worktree", "list", "--porcelain").strip("\n").split("\n\n"):
        fields = dict(line.partition(" ")[::2] for line in record.split("\n"))
        branch = fields.get("branch", "").removeprefix("refs/heads/")
        found.append(Worktree(Path(fields["worktree"]).resolve(), branch))
    return found


def folder_for(main: Path, branch: str, vault: Path) -> Path:
    """Beside the repository, and never in the vault, where its files would be taken for notes."""
    home = main.with_name(f"{main.name}.worktrees")
    if home.is_relative_to(vault):
        home = vault.with_name(f"{vault.name}.worktrees") / main.name
    name = branch.replace("/", "-")
    candidates = (home / (f"{name}-{number}" if number > 1 else name) for number in range(1, 1000))
    return next((folder for folder in candidates if not folder.exists()), home / name)


def add(repository: Repository, branch: str, folder: Path) -> bool:
    """A new branch follows the one remote's that has its name, or else starts here. Returns if it is new."""
    git = repository.git
    if branch[:1] in ("", "-") or git.line_if_any("check-ref-format", "--branch", branch) != branch:
        raise ZenithError(f"{branch!r} cannot be a branch's name. Use letters, digits, - and /.")
    if not (start := repository.commit()):
        raise ZenithError(f"{repository.top} has no commit yet, and a worktree needs one. Commit first.")
    is_new = not repository.commit(f"refs/heads/{branch}")
    remote = git.line("for-each-ref", "--format=%(refname)", f"refs/remotes/*/{branch}").split()
    start = remote[0] if len(remote) == 1 else start
    placing = ["-b", branch, str(folder), start] if is_new else [str(folder), branch]
    git.output("worktree", "add", "--no-checkout", *placing)
    try:
        with Repository(folder).files(writes_index=True) as files:
            files.output("read-tree", "--reset", "-u", "HEAD")
    except ZenithError:
        _delete(repository, folder)
        raise
    return is_new


def needs_filters(folder: Path) -> bool:
    with contextlib.suppress(OSError):
        return (attributes := folder / ".gitattributes").is_file() and b"filter=" in attributes.read_bytes()
    return False


def remove(repository: Repository, worktree: Worktree, *, with_ignored: bool = False) -> None:
    """Its branch stays. Refuses if anything else would be lost."""
    if worktree.folder.exists():
        _check_nothing_is_lost(worktree, with_ignored)
    _delete(repository, worktree.folder)


def _check_nothing_is_lost(worktree: Worktree, with_ignored: bool) -> None:
    checkout = Repository(worktree.folder)
    stays = f"The worktree {worktree.folder} stays"
    if checkout.top != worktree.folder or not worktree.branch:
        raise ZenithError(f"{stays}: it is on no branch, so its commits could be lost. Put them on one.")
    with checkout.files() as git:
        entries = git.fields(
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "--ignored",
            "-unormal",
            "--ignore-submodules=dirty",
        )
        index = [entry.partition("\t") for entry in git.fields("ls-files", "-z", "--stage", "-v")]
    work = [entry[3:] for entry in entries if not entry.startswith("!!")]
    for description, _, path in index:
        flag, mode = description.split()[:2]
        file = worktree.folder / path
        # Status looks neither at a file that is marked as unchanged, nor into a submodule.
        if any(file.glob("*")) if mode == SUBMODULE else flag != "H" and file.exists():
            work.append(path)
    if named := printable(some_of(work, NAMES_SHOWN)):
        raise ZenithError(f"{stays}: it may hold uncommitted work ({named}). Commit or delete that.")
    if entries and not with_ignored:
        ignored = printable(some_of([entry[3:] for entry in entries], NAMES_SHOWN))
        raise HoldsIgnoredFiles(f"{worktree.folder} holds files that git ignores: {ignored}.")


def _delete(repository: Repository, folder: Path) -> None:
    # Without --force, git would look at the files itself, with the repository's filters.
    repository.git.output("worktree", "remove", "--force", str(folder))
    if folder.parent.name.endswith(".worktrees"):
        with contextlib.suppress(OSError):
            folder.parent.rmdir()
