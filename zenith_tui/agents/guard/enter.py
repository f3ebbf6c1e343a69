"""Runs an agent behind the masks.

    enter USER_NAMESPACE MOUNT_NAMESPACE [SOURCE TARGET]... -- PROGRAM ARGUMENT...
    enter - - [SOURCE TARGET]... -- PROGRAM ARGUMENT...

Each source is mounted on its target for this agent alone. It gets a user namespace of its own inside the mask
daemon's. So it has no power over the mounts, cannot look into any process but its own, and can be told from
every other when it calls the host. With dashes it is behind the masks already, and only adds those mounts.
"""

import os
import signal
import sys

from zenith_tui.agents.guard import linux

assert sys.platform == "linux"

CANNOT_RUN = 126


def main() -> None:
    user_namespace, mount_namespace, *rest = sys.argv[1:]
    binds, argv = rest[: rest.index("--")], rest[rest.index("--") + 1 :]
    try:
        folder = os.getcwd()
        if user_namespace == "-":
            linux.new_user_namespace()
        else:
            linux.join(user_namespace, mount_namespace)
        linux.call("unshare", linux.CLONE_NEWNS)
        linux.keep_mounts_in()
        for source, target in zip(binds[::2], binds[1::2], strict=True):
            linux.mount(source, target, linux.MS_BIND | linux.MS_REC)
        linux.new_user_namespace()
        linux.drop_capabilities()
        os.chdir(folder)
        for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, which would be inherited
            signal.signal(number, signal.SIG_DFL)
        os.execv(argv[0], argv)
    except OSError as error:
        print(f"zenith-tui cannot run {argv[0]} with private notes hidden: {error}", file=sys.stderr)
        sys.exit(CANNOT_RUN)
