import json
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.agents.launching import (
    TOKEN,
    URL,
    bare_env,
    context,
    json_given,
    launch_of,
    prepare_launch,
    program,
    write_profile,
)
from zenith_tui.agents.launch_files import launch_dir
from zenith_tui.agents.launch_modes import InChat, Inline, InPane
from zenith_tui.agents.profile import Profile
from zenith_tui.agents.recipes import Fragment
from zenith_tui.config import Settings
from zenith_tui.errors import ZenithError
from zenith_tui.mcp.registry import tools_for

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses shell scripts")

REVIEW = Settings(require_approval=True)


def codex_config(argv):
    return tomllib.loads("\n".join(argv[at + 1] for at, arg in enumerate(argv) if arg == "-c"))


@pytest.mark.parametrize("name", ["claude", "codex", "kimi", "shell"])
async def test_the_token_is_only_in_the_environment_and_the_vault_is_untouched(root, name):
    launch = await launch_of(name, root, mode=InPane(7))
    assert (launch.env["ZENITH_TOKEN"], launch.env["ZENITH_PANE"], launch.cwd) == (TOKEN, "7", root)
    assert TOKEN not in str(launch.argv) + "".join(file.read_text() for file in launch_dir().glob("*"))
    assert [path.name for path in root.iterdir()] == [".obsidian"]


async def test_marks_of_the_outer_terminal_and_agent_are_removed(root):
    outer = dict.fromkeys(
        ["TMUX", "STY", "ZELLIJ", "KITTY_PID", "CLAUDECODE", "CLAUDE_CODE_SSE_PORT", "COLUMNS"], "1"
    )
    env = (await launch_of("kimi", root, env=bare_env(**outer, TERM="xterm-kitty", KEPT="yes"))).env
    assert not outer.keys() & env.keys()
    assert (env["TERM"], env["KEPT"]) == ("xterm-256color", "yes")


async def test_claude_is_connected_and_only_writes_need_its_prompt(root):
    launch = await launch_of("claude", root)
    server = json_given(launch, "--mcp-config")["mcpServers"]["zenith"]
    assert (server["url"], server["headers"]) == (URL, {"Authorization": "Bearer ${ZENITH_TOKEN}"})
    assert server["timeout"] == launch.profile.tool_timeout * 1000
    assert launch.env["CLAUDE_CODE_SSE_PORT"] == "4242"
    harmless = [
        tool for tool in tools_for("panes").values() if tool.read_only or "shared" not in tool.audiences
    ]
    allowed = json_given(launch, "--settings")["permissions"]["allow"]
    assert set(allowed) == {f"mcp__zenith__{tool.name}" for tool in harmless}


async def test_without_http_the_agents_connect_over_stdio(tmp_path):
    (root := tmp_path / 'a "vault" {python} 笔记\\').mkdir()
    claude = await launch_of("claude", root, mcp_url=None, ide_port=None)
    codex = await launch_of("codex", root, mcp_url=None)
    servers = json_given(claude, "--mcp-config")["mcpServers"], codex_config(codex.argv)["mcp_servers"]
    assert [(each["zenith"]["command"], each["zenith"]["args"][-1]) for each in servers] == [
        (sys.executable, str(root))
    ] * 2
    assert "hooks" not in json_given(claude, "--settings")
    assert "CLAUDE_CODE_SSE_PORT" not in claude.env


async def test_review_makes_each_agent_ask(root):
    claude, codex, kimi = [
        await launch_of(name, root, settings=REVIEW) for name in ("claude", "codex", "kimi")
    ]
    assert {"Edit", "Write", "Bash"} <= set(json_given(claude, "--settings")["permissions"]["ask"])
    assert "--ask-for-approval=on-request" in codex.argv
    assert kimi.env["KIMI_CODE_TOOLS_DISABLED"] == "Write,Edit"
    assert (claude.reviewed, (await launch_of("claude", root)).reviewed) == (True, False)


async def test_vault_tools_only_is_refused_where_it_cannot_be_kept(root):
    write_profile("odd", 'command = ["sh"]\nvault_tools_only = true')
    with pytest.raises(ZenithError, match="how to turn its own tools off"):
        await launch_of("odd", root)


async def test_the_users_own_settings_option_and_later_additions_all_survive(root):
    (root / "mine.json").write_text('{"permissions": {"deny": ["Mine"]}}')
    write_profile("claude", 'command = ["claude", "--settings", "mine.json"]')
    launch = await launch_of("claude", root)
    launch = await launch.extended(Fragment(args=['--settings={"permissions": {"deny": ["{vault}"]}}']))
    permissions = json_given(launch, "--settings")["permissions"]
    assert permissions["deny"] == ["Mine", "{vault}"]
    assert "mcp__zenith__read_note" in permissions["allow"]


@pytest.mark.parametrize(
    "given", [" ~/mine.json", '="$HOME"/mine.json', """ '{"permissions": {"deny": ["Mine"]}}'"""]
)
async def test_the_settings_option_survives_in_a_line_of_shell(home, root, given):
    (home / "mine.json").write_text('{"permissions": {"deny": ["Mine"]}}')
    write_profile("claude", f"command = {json.dumps(f'cd . && claude --settings{given} -c')}")
    last = shlex.split((await launch_of("claude", root)).argv[-1])[-1]
    permissions = json.loads(Path(last.removeprefix("--settings=")).read_text())["permissions"]
    assert (permissions["deny"], "mcp__zenith__read_note" in permissions["allow"]) == (["Mine"], True)


async def test_a_string_runs_through_the_shell_and_added_arguments_stay_text(home, root):
    program(home / "bin/odd", 'printf "%s\\n" "$@" "$WHERE" "$PWD"')
    (root / "sub").mkdir()
    write_profile("odd", 'command = "odd $((1+1))"\ncwd = "sub"\nenv.WHERE = "~/x:$SHELL:$unset"')
    launch = await (await launch_of("odd", root)).extended(Fragment(args=["it's $(id); `id`"]))
    said = subprocess.check_output(launch.argv, env=launch.env, cwd=launch.cwd, text=True).splitlines()
    assert said == ["2", "it's $(id); `id`", f"{home}/x:/bin/sh:$unset", str(root / "sub")]


async def test_an_editors_arguments_are_not_placeholders(root):
    launch = await prepare_launch(Profile.of_command("Edit", ["cat", "{vault}.md"]), context(root))
    assert launch.argv[1:] == ["{vault}.md"]


async def test_a_missing_folder_is_named(root):
    write_profile("odd", 'command = ["sh"]\ncwd = "gone"')
    with pytest.raises(ZenithError, match=r"cwd: .*gone is not a folder"):
        await launch_of("odd", root)


async def test_a_headless_run_gets_the_server_but_nothing_of_a_pane(root):
    connected = await launch_of("codex", root, mode=InChat())
    assert f'mcp_servers.zenith.url="{URL}"' in connected.argv
    assert "--no-daemon" not in connected.argv
    assert "mcp_servers" not in str((await launch_of("codex", root, mode=Inline())).argv)


async def test_a_chosen_folder_decides_neither_the_program_nor_its_settings(root, tmp_path):
    program(root / "agent")
    (root / "mine.json").write_text('{"model": "mine"}')
    program(tmp_path / "project/agent")
    write_profile("claude", 'command = ["./agent", "--settings=mine.json"]')
    launch = await launch_of("claude", root, cwd=tmp_path / "project")
    assert (Path(launch.argv[0]), launch.cwd) == (root / "agent", tmp_path / "project")
    assert json_given(launch, "--settings")["model"] == "mine"


OURS = "localhost,127.0.0.1,::1"


@pytest.mark.parametrize(
    ("given", "upper", "lower"),
    [
        ({}, None, None),
        ({"HTTP_PROXY": "p"}, OURS, OURS),
        ({"https_proxy": "p", "NO_PROXY": ""}, OURS, OURS),
        ({"all_proxy": "p", "no_proxy": ".corp, localhost"}, f".corp,{OURS}", f".corp,{OURS}"),
        ({"http_proxy": "p", "NO_PROXY": "a", "no_proxy": "b"}, f"a,{OURS}", f"b,{OURS}"),
        ({"HTTP_PROXY": "p", "NO_PROXY": "*"}, "*", "*"),
    ],
)
async def test_loopback_never_goes_through_a_proxy(root, given, upper, lower):
    env = (await launch_of("claude", root, env=bare_env(**given))).env
    assert (env.get("NO_PROXY"), env.get("no_proxy")) == (upper, lower)


async def test_nor_does_our_own_address_through_a_profiles_proxy(root):
    write_profile("codex", 'env.HTTP_PROXY = "p"')
    launch = await launch_of("codex", root, mode=InChat(), mcp_url="http://127.0.0.2:1/mcp")
    assert launch.env["no_proxy"] == f"{OURS},127.0.0.2"


async def test_a_conversation_is_resumed_only_if_the_cli_still_has_it(home, root):
    (folder := home / ".claude/projects/p").mkdir(parents=True)
    (folder / "abc.jsonl").write_text(json.dumps({}))
    resumed = await launch_of("claude", root, mode=InPane(conversation="abc"))
    assert (resumed.resumed, resumed.argv[1], resumed.notices) == (True, "--resume=abc", [])
    for lost in ("other", "*", "../p/abc", "--help"):
        fresh = await launch_of("claude", root, mode=InPane(conversation=lost))
        assert not fresh.resumed
        assert "starts afresh" in fresh.notices[0]


async def test_review_overrules_the_options_that_would_skip_it(root):
    write_profile(
        "codex",
        'command = ["codex", "-s", "danger-full-access", "-m", "x", "--yolo", "--sandbox=a", "--search"]',
    )
    assert (await launch_of("codex", root, settings=REVIEW)).argv[1:5] == [
        "-m",
        "x",
        "--search",
        "--no-daemon",
    ]
    assert "--yolo" in (await launch_of("codex", root)).argv


async def test_review_overrules_them_in_a_plain_string_too(root):
    write_profile("Kimi", 'command = "kimi --yolo -m big"')
    assert (await launch_of("kimi", root, settings=REVIEW)).argv == ["/bin/sh", "-c", "kimi -m big"]


async def test_and_in_the_last_command_of_a_line_of_shell(root):
    line = "echo --yolo >&2; codex -s 'danger-full-access' -c 'a; --yolo b' --yolo -m $M 2>&1"
    write_profile("codex", f"command = {json.dumps(line)}")
    launch = await launch_of("codex", root, settings=REVIEW)
    assert launch.argv[-1].startswith("echo --yolo >&2; codex -c 'a; --yolo b' -m $M 2>&1 --no-daemon")


@pytest.mark.parametrize(("keys", "changes"), [("", {"settings": REVIEW}), ("vault_tools_only = true", {})])
async def test_a_restriction_that_the_cli_would_ignore_is_refused(home, root, keys, changes):
    write_profile("claude", f'launch.ignored_beside = ["~/*.policy"]\n{keys}')
    assert (await launch_of("claude", root, **changes)).reviewed
    (home / "system.policy").touch()
    with pytest.raises(ZenithError, match=r"would ignore the rules .*system.policy"):
        await launch_of("claude", root, **changes)
