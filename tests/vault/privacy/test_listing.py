import builtins
import os

import pytest

from tests.support.agent import put
from tests.support.canary import failing
from zenith_tui import paths
from zenith_tui.config import Config
from zenith_tui.errors import ZenithError
from zenith_tui.storage import write_atomically
from zenith_tui.vault import disk
from zenith_tui.vault.privacy import PrivacyPolicy, Verdict


@pytest.mark.parametrize(
    "entry",
    [
        *("Life/Diary/**", "life/diary/*", "/Life/Diary/", " ./Life\\Diary", "Life/Diary/**/*.*"),
        *("~/vault/Life/Diary", "$HOME/vault/Life/Diary", "{root}/Life/Diary/**", "../vault/Life/Diary"),
        *("vault/Life/Diary", "Other, Life/Diary", "[[Life/Diary]]", "Other,Life/Diary,"),
    ],
)
def test_a_folder_is_understood_however_it_is_written(root, start, monkeypatch, entry):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(root.parent))
    put(root, {"Life/Diary/a.md": "", "Life/Diary notes/b.md": "", "c.md": ""})
    policy = start(entry.format(root=root))
    assert policy.private_files() == ["Life/Diary/a.md"]
    assert policy.hides(".stversions/Life/Diary/a.md")


def test_a_folder_above_the_vault_hides_all_of_it_and_one_beside_it_nothing(root, start):
    put(root, {"a.md": ""})
    assert start(str(root.parent)).hides("a.md")
    assert not start(str(root.with_name("other") / "Diary")).hides("a.md")


@pytest.mark.parametrize(
    "line",
    [
        '[keys]\nprivate_folders = ["Diary"]',
        '[direct_keys]\nprivate-tags = "#a"',
        '\n[privacy]\nfolders = ["Diary"]',
        '\nprivte_folders = ["Diary"]',
        '\nPrivateFolders = ["Diary"]',
        '\nhidden_folders = ["Diary"]',
        '\nprivate_folders = ["**/Diary"]',
        '\nprivate_folders = ["Life\\boys"]',
        '\nprivate_tags = ["#secret*"]',
        "\nprivte_folders = [Diary]",
    ],
)
def test_what_cannot_be_understood_holds_agents_and_names_the_line(root, line):
    write_atomically(paths.settings_file(), f"port = 1\n{line}".encode())
    assert "line 3" in PrivacyPolicy.of(Config(root)).problem()


def test_other_faults_below_a_heading_hold_nobody(root):
    write_atomically(paths.settings_file(), b'max_session = 1\n[keys]\nprivacy = "P"\nread_only = "true"')
    config = Config(root)
    assert (config.privacy_problem, config.settings.read_only, len(config.problems)) == (None, True, 2)
    with pytest.raises(ZenithError, match="pattern"):
        config.set("private_folders", ["Diary*"], "vault")


@pytest.mark.parametrize("has_obsidian", [True, False])
def test_nested_vaults_hide_what_either_makes_private(root, has_obsidian):
    notes = {
        "Diary/a.md": "a private day",
        "Outer/b.md": "b",
        "c.md": "#inner",
        "d.md": "#outer",
        "e.md": "e",
    }
    put(inner := root / "Inner", notes | ({".obsidian/app.json": "{}"} if has_obsidian else {}))
    put(root, {"Diary/open.md": "#inner"})
    outside, inside = Config(root), Config(inner)
    outside.set("private_folders", ["Inner/Outer"], "vault")
    outside.set("private_tags", ["#outer"], "vault")
    policy = PrivacyPolicy.of(outside)
    policy.notice()
    inside.set("private_folders", ["Diary"], "vault")
    inside.set("private_tags", ["#inner"], "vault")
    hidden = set(notes) - {"e.md"}
    assert set(PrivacyPolicy.of(inside).private_files()) == hidden
    assert set(policy.private_files()) == {f"Inner/{path}" for path in hidden}
    assert "Inner/c.md" in policy.notice([])
    assert policy.hides("Inner/e.md", b"#inner")

    (inner / "Diary/a.md").rename(root / "a.md")
    assert PrivacyPolicy(root, outside.settings).hides("a.md")
    inside.file("vault").write_text("private_folders = [")
    assert (policy.verdict("Inner/e.md"), policy.hides("Diary/open.md")) == (Verdict.UNKNOWN, False)
    inside.file("vault").write_text("")
    outside.file("vault").write_text("private_folders = [")
    assert "not valid TOML" in PrivacyPolicy.of(inside).problem()


def test_many_paths_at_once_are_judged_as_each_alone(root, start):
    names = [
        "A.md",
        "Diary/B.md",
        "Diary/Out.md",
        "Diary/Year/C.md",
        "Inner/Own/D.md",
        "Inner/E.md",
        "scan.png",
    ]
    put(root, {name: f"The words of {name}" for name in names} | {"Diary/F.md": "![[scan.png]]"})
    (root / "Inner/.obsidian").mkdir()
    Config(root / "Inner").set("private_folders", ["Own"], "vault")
    policy = start("Diary")
    for name in ("Out.md", "Year"):
        (root / "Diary" / name).rename(root / name)
    present = list(disk.walk(root))
    assert set(present) - policy.hidden_by_place(present) == {"A.md", "Inner/E.md"}


def test_a_note_is_read_for_its_tag_only_when_it_has_changed(root, start, monkeypatch):
    monkeypatch.setattr("zenith_tui.vault.privacy.files.COARSEST_CLOCK_NS", -(10**12))
    put(root, {"A.md": "plain"})
    policy, before = start(), (root / "A.md").stat()
    assert not policy.hides("A.md")
    with failing(builtins, "open", root / "A.md"):
        assert not policy.hides("A.md")
    put(root, {"A.md": "#HIDE"})
    os.utime(root / "A.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert policy.hides("A.md")
