import asyncio
import subprocess
import sys

import pytest

from tests.agents.launching import bare_env, context, prepare_launch, program
from zenith_tui.agents import executables
from zenith_tui.agents.executables import NotInstalled, installed
from zenith_tui.agents.profile import Profile

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses shell scripts")

AGENT = Profile(name="odd", title="Odd", command=["odd-agent"], install_hint="pip install odd")


async def locate(profile, env):
    return (await installed([profile], env))[profile.name]


@pytest.mark.parametrize(
    "folder", ["bin", ".local/bin", ".claude/local", ".bun/bin", ".npm-global/bin", "brew/bin"]
)
async def test_it_is_found_on_path_and_in_the_usual_places(home, folder):
    path = program(home / folder / "odd-agent")
    assert await locate(AGENT, bare_env(HOMEBREW_PREFIX=str(home / "brew"))) == path


async def test_path_comes_first(home):
    program(home / ".local/bin/odd-agent")
    assert program(home / "bin/odd-agent") == await locate(AGENT, bare_env())


async def test_npm_is_asked_for_its_prefix(home):
    program(home / "bin/npm", f"echo '{home}/elsewhere'")
    assert program(home / "elsewhere/bin/odd-agent") == await locate(AGENT, bare_env())


async def test_a_script_on_the_login_path_gets_its_interpreter_too(home, root):
    program(home / "runtime/odd-node", "echo interpreted")
    program(home / "managed/odd-agent").write_text("#!/usr/bin/env odd-node\n")
    (home / ".profile").write_text('echo Welcome; PATH="$HOME/managed:$HOME/runtime:$PATH"\n')
    launch = await prepare_launch(AGENT, context(root))
    assert subprocess.check_output(launch.argv, env=launch.env) == b"interpreted\n"


async def test_a_login_shell_that_hangs_is_given_up(home, monkeypatch):
    monkeypatch.setattr(executables, "ASKING_PATIENCE", 0.2)
    assert await locate(AGENT, bare_env(SHELL=str(program(home / "stuck", "sleep 600")))) is None


def test_a_search_that_was_cut_short_is_made_again(home):
    program(home / "bin/npm", "sleep 600")
    with pytest.raises(TimeoutError):
        asyncio.run(asyncio.wait_for(locate(AGENT, bare_env()), 0.1))
    program(home / "bin/npm", f"echo '{home}/elsewhere'")
    assert program(home / "elsewhere/bin/odd-agent") == asyncio.run(locate(AGENT, bare_env()))


async def test_a_program_in_the_vault_is_never_chosen(root, monkeypatch):
    program(root / "odd-agent")
    monkeypatch.chdir(root)
    with pytest.raises(NotInstalled, match=r"odd-agent was not found\. Install it: pip install odd"):
        await prepare_launch(AGENT, context(root, env=bare_env(PATH=".::/bin")))


@pytest.mark.parametrize(
    ("line", "found"), [("cd /; ls", True), ("A=1 ls", True), ("ls -l", True), ("odd-agent -v", False)]
)
async def test_a_string_is_missing_only_if_the_shell_could_not_start_it(line, found):
    assert bool(await locate(Profile(name="x", command=line), bare_env())) == found


@pytest.mark.parametrize(
    "place",
    [
        "AppData/Roaming/npm/odd-agent.cmd",
        "AppData/Local/Programs/claude/odd-agent.exe",
        "scoop/shims/odd-agent.ps1",
    ],
)
async def test_the_places_of_windows(home, monkeypatch, place):
    monkeypatch.setattr(executables, "sys", type("Windows", (), {"platform": "win32"}))
    path = program(home / place)
    program(path.with_suffix(""))  # npm leaves a shell script beside its shims
    env = bare_env(APPDATA=str(home / "AppData/Roaming"), LOCALAPPDATA=str(home / "AppData/Local"))
    assert await locate(AGENT, env) == path
