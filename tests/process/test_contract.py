"""What a pane may rely on, whichever back end runs its program."""

import asyncio
import os
import re
import signal
import sys
import time
from collections.abc import AsyncIterator
from pathlib import Path
from unittest import mock

import psutil
import pytest

from tests.support.waiting import PATIENCE, eventually
from zenith_tui.errors import ZenithError
from zenith_tui.process.child import Child
from zenith_tui.process.spawn import NATIVE_BACKEND, spawn
from zenith_tui.process.tree import ProcessTree

PYTHON = [getattr(sys, "_base_executable", sys.executable), "-S", "-X", "utf8"]
UNDER_WINE = "WINEPREFIX" in os.environ and sys.platform == "win32"
CONTROL_SEQUENCE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)")
QUERIES = {b"\x1b[c": b"\x1b[?62c", b"\x1b[6n": b"\x1b[1;1R"}


class Run:
    child: Child

    def __init__(self, backend: str, folder: Path) -> None:
        self.backend, self.folder = backend, folder
        self.output = bytearray()
        self.exit: asyncio.Future[tuple[int, int]] = asyncio.get_running_loop().create_future()

    async def start(self, argv: list[str], **env: str) -> Child:
        self.child = await spawn(
            argv,
            env={**os.environ, **env},
            cwd=self.folder,
            cols=200,
            rows=30,
            backend=self.backend,
            on_output=self.received,
            on_exit=lambda status: self.exit.set_result((status, len(self.output))),
        )
        return self.child

    async def python(self, code: str, *arguments: str, **env: str) -> Child:
        (self.folder / "program.py").write_text(f"import os, sys, time\n{code}", encoding="utf-8")
        return await self.start([*PYTHON, "program.py", *arguments], **env)

    def received(self, data: bytes) -> None:
        assert self.child  # no callback comes before `spawn` has returned
        self.output += data
        for query, reply in QUERIES.items():  # ConPTY asks these as it starts
            if query in data:
                self.child.write(reply)

    @property
    def text(self) -> str:
        return CONTROL_SEQUENCE.sub("", self.output.decode(errors="replace"))

    async def sees(self, pattern: str) -> re.Match[str]:
        return await eventually(lambda: re.search(pattern, self.text))

    async def status(self) -> int:
        status, output_by_then = await asyncio.wait_for(self.exit, PATIENCE)
        await self.child.close()
        assert output_by_then == len(self.output)
        return status


@pytest.fixture(params=["posix", "conpty", "pipes"])
async def run(request: pytest.FixtureRequest, tmp_path: Path) -> AsyncIterator[Run]:
    if request.param not in (NATIVE_BACKEND, "pipes"):
        pytest.skip(f"this system has no {request.param}")
    folder = tmp_path / "my 笔记"
    folder.mkdir()
    run = Run(request.param, folder)
    yield run
    if hasattr(run, "child"):
        await run.child.close()


def has_ended(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def test_output_comes_whole_before_the_exit_status(run: Run) -> None:
    child = await run.python("for n in range(400): print(f'<{n}>')\nsys.exit(7)")
    assert await run.status() == 7
    assert list(dict.fromkeys(re.findall(r"<(\d+)>", run.text))) == [str(n) for n in range(400)]
    assert not re.search(rb"(?<!\r)\n", run.output)
    assert child.backend == run.backend
    assert (child.lacks is not None) == (run.backend == "pipes")


async def test_arguments_environment_and_folder_arrive_as_they_are(run: Run) -> None:
    arguments = ["a b", 'say "hi"', "日本", "back\\", "", "$HOME & %PATH%"]
    code = "open('seen', 'w').write(repr([sys.argv[1:], os.environ['GREETING'], os.getcwd()]))"
    await run.python(code, *arguments, GREETING="grüß=dich")
    assert await run.status() == 0
    assert (run.folder / "seen").read_text("utf-8") == repr([arguments, "grüß=dich", str(run.folder)])


async def test_typed_text_is_echoed_edited_and_delivered(run: Run) -> None:
    child = await run.python("print('ready'); print('got:' + input().encode().hex() + ':é')")
    await run.sees("ready")
    for byte in "naïvé".encode():  # a character may be split between writes
        child.write(bytes([byte]))
    await run.sees("naïvé")
    child.write(b"\x7fe\r")
    await run.sees(f"got:{'naïve'.encode().hex()}:é")


async def test_a_large_paste_is_queued_in_order(run: Run) -> None:
    count = 300 if run.backend == "conpty" else 20_000
    code = f"print('ready'); print('same:' + str(all(input() == 'line%d' % n for n in range({count}))))"
    child = await run.python(code)
    await run.sees("ready")
    child.write(b"".join(b"line%d\r" % n for n in range(count)))
    assert child.unsent > 0 or sys.platform == "win32"  # there, a thread or the system takes it all
    assert await run.status() == 0
    assert "same:True" in run.text
    assert child.unsent == 0


async def test_the_program_learns_its_size(run: Run) -> None:
    code = "import shutil\nwhile True: print('size:%dx%d' % shutil.get_terminal_size()); input()"
    child = await run.python(code, COLUMNS="", LINES="")
    await run.sees("size:200x30")
    child.resize(90, 20)
    if child.lacks or UNDER_WINE:  # Wine does not implement resizing
        return
    child.write(b"\r")
    await run.sees("size:90x20")


async def test_ctrl_c_interrupts(run: Run) -> None:
    if UNDER_WINE and run.backend == "conpty":
        pytest.skip("Wine's console does not turn Ctrl+C into an interrupt")
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)  # as a shell does for a job in the background
    try:
        # Short sleeps, since Python misses a signal that comes just as a sleep begins until it ends.
        child = await run.python("print('ready')\nwhile True: time.sleep(0.05)")
    finally:
        signal.signal(signal.SIGINT, before)
    await run.sees("ready")
    child.write(b"\x03")
    assert await run.status() != 0


async def test_a_paused_program_loses_nothing(run: Run) -> None:
    child = await run.python("print('ready'); input(); print('late'); open('done', 'w'); input()")
    await run.sees("ready")
    child.pause()
    child.write(b"\r")
    await eventually((run.folder / "done").exists)
    if run.backend != "conpty":  # there, the read that is under way still arrives
        assert "late" not in run.text
    child.resume()
    await run.sees("late")


async def test_a_flood_waits_while_paused_and_no_character_is_split(run: Run) -> None:
    count = 600 if run.backend == "conpty" else 4000
    code = f"print('ready'); input()\nfor n in range({count}): print('é€' * 40)\nopen('done', 'w')"
    child = await run.python(code)
    await run.sees("ready")
    child.pause()
    child.write(b"\r")
    await asyncio.sleep(0.2)
    assert not (run.folder / "done").exists()
    child.resume()
    assert await run.status() == 0
    assert "\ufffd" not in run.text
    assert run.text.count("€") >= 40 * count


async def test_an_exit_is_reported_while_paused(run: Run) -> None:
    child = await run.python("print('ready'); input(); print('last')")
    await run.sees("ready")
    child.pause()
    child.write(b"\r")
    assert await run.status() == 0
    assert "last" in run.text


DETACH = """
import subprocess
daemon = subprocess.Popen(
    [sys.executable, "-S", "-c", "import time; time.sleep(100)"], start_new_session=True, env={env}
)
print(f"daemon:{{daemon.pid}};", flush=True)
"""


async def test_closing_ends_detached_descendants_and_calls_nothing(run: Run) -> None:
    bare = "{name: os.environ[name] for name in os.environ if not name.startswith('ZENITH')}"
    child = await run.python(DETACH.format(env=bare) + "time.sleep(100)")
    daemon = int((await run.sees(r"daemon:(\d+);"))[1])
    await child.close()
    await eventually(lambda: has_ended(child.pid) and has_ended(daemon))
    assert not run.exit.done()
    for late_call in (child.pause, child.resume, lambda: child.write(b"x\r"), lambda: child.resize(9, 9)):
        late_call()


@pytest.mark.parametrize("failure", [SystemError, PermissionError])
async def test_a_child_whose_environment_cannot_be_read_is_ended_too(
    run: Run, monkeypatch: pytest.MonkeyPatch, failure: type[Exception]
) -> None:
    child = await run.python(DETACH.format(env=None) + "time.sleep(100)")
    daemon = int((await run.sees(r"daemon:(\d+);"))[1])
    monkeypatch.setattr(psutil.Process, "environ", mock.Mock(side_effect=failure))  # as on macOS
    await child.close()
    await eventually(lambda: has_ended(child.pid) and has_ended(daemon))


async def test_an_orphan_neither_delays_the_exit_nor_outlives_the_pane(run: Run) -> None:
    await run.python(DETACH.format(env=None))
    daemon = int((await run.sees(r"daemon:(\d+);"))[1])
    assert await run.status() == 0
    await eventually(lambda: has_ended(daemon))


async def test_an_orphan_that_goes_on_printing_does_not_hide_the_exit(run: Run) -> None:
    ticks = "import time\nwhile True: print('tick', flush=True); time.sleep(0.02)"
    start = "subprocess.Popen([sys.executable, '-S', '-c', sys.argv[1]], start_new_session=True)"
    child = await run.python(f"import subprocess; {start}; input()", ticks)
    await run.sees("tick")
    child.write(b"\r")
    assert await run.status() == 0


async def test_a_program_joins_its_job_before_it_runs(run: Run, monkeypatch: pytest.MonkeyPatch) -> None:
    if run.backend != "conpty":
        pytest.skip("only a job object has to be joined")
    adopt = ProcessTree.adopt

    def adopt_late(tree: ProcessTree, pid: int) -> None:
        time.sleep(3)
        assert not (run.folder / "ran").exists()
        adopt(tree, pid)

    monkeypatch.setattr(ProcessTree, "adopt", adopt_late)
    await run.python("open('ran', 'w')")
    assert await run.status() == 0


@pytest.mark.skipif(sys.platform == "win32", reason="signals")
async def test_a_program_that_ignores_the_hang_up_is_killed(
    run: Run, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr("zenith_tui.process.tree_posix.GRACE", 0.1)
    child = await run.start(["sh", "-c", "trap '' HUP TERM; echo ready; while :; do sleep 9; done"])
    await run.sees("ready")
    await child.close()
    assert has_ended(child.pid)


@pytest.mark.skipif(sys.platform == "win32", reason="signals")
async def test_signals_that_python_ignores_reach_the_program(run: Run) -> None:
    await run.start(["sh", "-c", "kill -PIPE $$"])
    assert await run.status() == -13


@pytest.mark.parametrize(
    ("argv", "cause"),
    [(["no-such-program"], "not found"), ([], "empty command"), ([*PYTHON, "a\0b"], "NUL")],
)
async def test_a_bad_command_names_its_fault(run: Run, argv: list[str], cause: str) -> None:
    with pytest.raises(ZenithError, match=cause):
        await run.start(argv)


async def test_a_file_that_is_no_program_is_refused(run: Run) -> None:
    (run.folder / "junk.exe").write_bytes(b"\0junk")
    (run.folder / "junk.exe").chmod(0o700)
    with pytest.raises(ZenithError, match=r"Cannot run \./junk"):
        await run.start(["./junk.exe"])


@pytest.mark.skipif(sys.platform != "win32", reason="batch files")
async def test_a_batch_shim_takes_its_arguments_as_text(run: Run) -> None:
    arguments = ["a&echo>pwned", 'url="x"&echo>pwned', "(!OS!)", "a b|c^d", "end\\"]
    (run.folder / "shown.py").write_text("import sys; open('seen', 'w').write(repr(sys.argv[1:]))")
    (run.folder / "agent.cmd").write_text(f'@"{PYTHON[0]}" shown.py %*\n')
    await run.start(["agent", *arguments], PATH=str(run.folder))
    await run.status()
    assert not (run.folder / "pwned").exists()
    assert (run.folder / "seen").read_text() == repr(arguments)


async def test_pipes_are_chosen_when_there_is_no_terminal(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    def none_left(*_: object, **__: object) -> None:
        raise OSError("out of terminals")

    monkeypatch.setattr(
        "zenith_tui.process.conpty.PseudoConsole" if sys.platform == "win32" else "os.openpty", none_left
    )
    with pytest.raises(ZenithError, match="out of terminals"):
        await Run(NATIVE_BACKEND, tmp_path).python("")
    run = Run("auto", tmp_path)
    assert (await run.python("print('hello')")).backend == "pipes"
    assert await run.status() == 0
    assert "hello" in run.text
