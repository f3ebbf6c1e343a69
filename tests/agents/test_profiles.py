import pytest

from tests.agents.launching import write_profile
from zenith_tui.agents.profile import Profile
from zenith_tui.agents.profiles import Profiles
from zenith_tui.errors import ZenithError


def test_the_shipped_profiles_are_valid():
    profiles = Profiles()
    assert profiles.problems == []
    assert {name: p.key for name, p in profiles.all.items()} == {
        **dict.fromkeys(["copilot", "gemini", "opencode"], ""),  # a user's own profile may have any key
        "claude": "C",
        "codex": "X",
        "kimi": "K",
        "shell": "S",
    }
    assert [name for name, p in profiles.all.items() if not p.is_agent] == ["shell"]


def test_a_command_is_enough_and_is_guarded():
    write_profile("mine", 'command = "aider"')
    mine = Profiles().get("mine")
    assert (mine.title, mine.guard, mine.is_agent, mine.restore) == ("mine", True, True, True)


def test_an_override_keeps_the_keys_that_it_does_not_name():
    shipped = Profiles().get("claude")
    write_profile("claude", 'command = ["claude", "--model=x"]\n[launch.ide.env]\nMORE = "1"')
    claude = Profiles().get("claude")
    assert claude.command == ["claude", "--model=x"]
    assert claude.launch.ide.env == shipped.launch.ide.env | {"MORE": "1"}
    assert (claude.key, claude.conversation) == ("C", shipped.conversation)


def test_extends_inherits_the_recipes_but_not_title_or_key():
    write_profile("work", 'extends = "claude"\nenv.CLAUDE_CONFIG_DIR = "~/work"')
    write_profile("deep", 'extends = "work"')
    profiles = Profiles()
    deep = profiles.get("deep")
    assert (deep.kind, deep.title, deep.key, deep.env) == (
        "claude",
        "deep",
        "",
        {"CLAUDE_CONFIG_DIR": "~/work"},
    )
    assert deep.launch == profiles.get("claude").launch
    assert profiles.problems == []


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("command = 3", "command"),
        ("command = []", "command"),
        ('command = "  "', "command"),
        ("", "command"),
        ('comand = "x"', "Did you mean command"),
        ('command = "x"\nvault_tools_only = "surely"', "vault_tools_only"),
        ('command = "x"\n[launch.conect]\nargs = []', "conect"),
        ('extends = "nobody"', "extends"),
        ('extends = "bad"', "extends"),
        ("command = [", "not valid TOML"),
        ('format = 2\ncommand = "x"', "format"),
        ('command = "x"'.encode("utf-16"), "UTF-8"),
    ],
)
def test_a_broken_profile_names_its_file_and_key_and_stops_no_other(text, named):
    path = write_profile("bad", text)
    write_profile("good", 'command = "x"')
    profiles = Profiles()
    (problem,) = profiles.problems
    assert str(path) in problem
    assert named in problem
    assert {"good", "claude"} <= profiles.all.keys()
    with pytest.raises(ZenithError, match=named):
        profiles.get("bad")


@pytest.mark.parametrize(
    ("line", "named"), [('color = "plaid"', "color"), ("colour = 1", "color"), ('key = "C"', "opens claude")]
)
def test_a_cosmetic_fault_is_reported_and_the_profile_still_runs(line, named):
    write_profile("mine", f'command = "x"\n{line}')
    profiles = Profiles()
    assert named in profiles.problems[0]
    assert profiles.get("mine").command == "x"


def test_files_as_people_save_them():
    path = write_profile("Mine", b'\xef\xbb\xbf# note\r\ncommand = ["x"]\r\nenv = { N = 1 }')
    path.rename(path.with_suffix(".TOML"))
    write_profile("._Mine", b"\0\5\26")
    profiles = Profiles()
    assert profiles.problems == []
    assert profiles.get("mine").env == {"N": 1}


def test_an_unknown_name_suggests_a_near_one():
    with pytest.raises(ZenithError, match="Did you mean claude"):
        Profiles().get("cluade")


def test_save_keeps_comments_and_remove_brings_the_shipped_profile_back():
    path = write_profile("codex", '# mine\ncolor = "red"  # loud\n')
    profiles = Profiles()
    seen = []
    profiles.changed.connect(lambda: seen.append(profiles.get("codex").color))
    profiles.save("codex", {"color": "blue"})
    assert path.read_text() == '# mine\ncolor = "blue"  # loud\n'
    profiles.remove("codex")
    assert seen == ["blue", "cyan"]


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("../up", {"command": "x"}),
        ("new", {"title": "x"}),
        ("new", {"command": "x", "key": "C"}),
        ("new", {"command": "x", "color": "plaid"}),
    ],
)
def test_save_refuses_what_would_not_load(name, changes):
    profiles = Profiles()
    with pytest.raises(ZenithError):
        profiles.save(name, changes)
    assert not profiles.file(name).exists()


def test_a_profile_that_another_extends_is_not_removed():
    path = write_profile("base", 'command = "x"')
    write_profile("heir", 'extends = "base"')
    with pytest.raises(ZenithError, match="heir extends base"):
        Profiles().remove("base")
    assert path.exists()


@pytest.mark.parametrize(
    ("command", "is_agent"),
    [
        (["zsh"], False),
        ("/bin/bash -l", False),
        ([r"C:\Program Files\pwsh.exe", "-NoLogo"], False),
        (["sh", "agent.sh"], True),
        (["bash", "-c", "aider"], True),
        (["crush"], True),
    ],
)
def test_a_bare_shell_is_closed_to_agents_yet_guarded(command, is_agent):
    profile = Profile(name="mine", command=command)
    assert (profile.is_agent, profile.shell, profile.guard) == (is_agent, False, True)


def test_only_a_screen_with_nothing_else_on_it_is_loading():
    kimi, spinner = Profiles().get("kimi"), " ⠋ Restoring session…"
    assert [kimi.is_loading(screen) for screen in ([""], [spinner, ""], [spinner, "> "])] == [
        True,
        True,
        False,
    ]
    assert not Profiles().get("shell").is_loading([""])
