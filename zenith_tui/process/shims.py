"""Windows scripts as programs: npm installs its commands as `.cmd` and `.ps1` files.

cmd.exe parses a batch file's arguments as commands, so `&` in one would run what follows. Each argument
is quoted for it, and the line travels in a variable, out of reach of `subprocess`'s own quoting. No quoting
keeps a `%` from every script, so it is refused.
"""

import re
from pathlib import Path, PureWindowsPath

from zenith_tui.errors import ZenithError

LINE_VARIABLE = "ZENITH_SHIM_LINE"
LONGEST_LINE = 8000  # cmd.exe takes 8,191 characters, and the shim adds its own


def through_interpreter(argv: list[str], env: dict[str, str], cwd: str) -> tuple[list[str], dict[str, str]]:
    """The arguments and environment that run `argv` as it is, whatever kind of file it names."""
    script = Path(argv[0])
    system = PureWindowsPath(env.get("SYSTEMROOT", r"C:\Windows"), "System32")
    # Windows PowerShell drops the quotes inside arguments that it passes on, so a batch twin is safer.
    if script.suffix.lower() == ".ps1" and script.with_suffix(".cmd").is_file():
        script = script.with_suffix(".cmd")
    match script.suffix.lower():
        case ".cmd" | ".bat":
            if cwd.startswith("\\\\"):  # cmd.exe would go on in C:\Windows
                raise ZenithError(
                    f"{argv[0]} is a batch file, which cannot start in {cwd}. Map that share to a drive "
                    "letter, or point the profile's command at the program's .exe."
                )
            line = _batch_line([str(script), *argv[1:]])
            # The space gets the argument quoted, and /s takes exactly those quotes off again.
            command = [str(system / "cmd.exe"), "/d", "/v:off", "/s", "/c", f"%{LINE_VARIABLE}% "]
            return command, {**env, LINE_VARIABLE: line}
        case ".ps1":
            powershell = system / "WindowsPowerShell" / "v1.0" / "powershell.exe"
            options = ["-NoLogo", "-NoProfile", "-ExecutionPolicy", "Bypass", "-File"]
            return [str(powershell), *options, *argv], env
    return argv, env


def _batch_line(argv: list[str]) -> str:
    line = " ".join(map(_quote, argv))
    if re.search("[%\r\n]", line) or len(line) > LONGEST_LINE:
        raise ZenithError(
            f"{argv[0]} is a batch file, whose arguments cannot hold a %, a line break or more than "
            f"{LONGEST_LINE:,} characters. Point the profile's command at the program's .exe instead."
        )
    return line


def _quote(argument: str) -> str:
    """Doubling a quote keeps cmd.exe inside the quotes, and the C runtime reads the pair as one."""
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", argument).replace('"', '""') + '"'
