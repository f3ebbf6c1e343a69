"""The system calls that the guard needs and Python 3.11 lacks. Each raises `OSError`.

`mask_daemon` and `enter` run without site-packages, to start fast, so they import the standard library only.
"""

import ctypes
import os
import sys

assert sys.platform == "linux"

CLONE_NEWNS = 0x0002_0000
CLONE_NEWUSER = 0x1000_0000
MS_RDONLY = 0x1
MS_REMOUNT = 0x20
MS_BIND = 0x1000
MS_REC = 0x4000
MS_SLAVE = 0x8_0000
MS_SHARED = 0x10_0000
MNT_DETACH = 0x2
PR_CAPBSET_DROP = 24
CAP_SETFCAP = 31

_libc = ctypes.CDLL(None, use_errno=True)


def call(name: str, *arguments: int | str | None) -> int:
    converted = (
        os.fsencode(value) if isinstance(value, str) else ctypes.c_long(value or 0) for value in arguments
    )
    result: int = getattr(_libc, name)(*converted)
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, f"{name}: {os.strerror(number)}")
    return result


def mount(
    source: str | None, target: str, flags: int, kind: str | None = None, data: str | None = None
) -> None:
    call("mount", source, target, kind, flags, data)


def keep_mounts_in() -> None:
    """Outside mounts still arrive, none of ours gets out, and ours reach the sandboxes that agents start."""
    mount(None, "/", MS_REC | MS_SLAVE)
    mount(None, "/", MS_REC | MS_SHARED)


def new_user_namespace(flags: int = 0) -> None:
    """Move into one, as the same user and group."""
    user, group = os.geteuid(), os.getegid()
    call("unshare", CLONE_NEWUSER | flags)
    for name, text in (
        ("setgroups", "deny"),
        ("uid_map", f"{user} {user} 1"),
        ("gid_map", f"{group} {group} 1"),
    ):
        with open(f"/proc/self/{name}", "wb", buffering=0) as file:
            file.write(text.encode())


def join(user_namespace: str, mount_namespace: str) -> None:
    descriptors = [os.open(path, os.O_RDONLY) for path in (user_namespace, mount_namespace)]
    for descriptor in descriptors:
        call("setns", descriptor, 0)
        os.close(descriptor)


def drop_capabilities() -> None:
    """Even root then obeys a mask's mode. SETFCAP stays: without it, root cannot start a nested sandbox."""
    with open("/proc/sys/kernel/cap_last_cap", "rb") as file:
        last = int(file.read())
    for capability in range(last + 1):
        if capability != CAP_SETFCAP:
            call("prctl", PR_CAPBSET_DROP, capability, 0, 0, 0)
