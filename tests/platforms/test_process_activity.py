"""What psutil says of a process on macOS and Windows."""

import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest

from tests.support.waiting import wait_for
from zenith_tui.process import activity


@pytest.mark.parametrize(("code", "computes"), [("input()", False), ("while True: pass", True)])
def test_a_waiting_program_is_told_from_a_busy_one_though_both_are_called_running(
    monkeypatch, code, computes
):
    monkeypatch.setattr(activity, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(psutil.Process, "status", lambda _: psutil.STATUS_RUNNING)
    with subprocess.Popen([sys.executable, "-S", "-c", code], stdin=subprocess.PIPE) as program:
        try:
            wait_for(lambda: activity.is_computing(program.pid) == computes)
        finally:
            program.kill()
