"""A small agent for tests. It treats its terminal as the real ones do, and needs only the stdlib.

`install()` writes its profile. Run as a program, it prints `ready`, and obeys these prompts:

    CALL <tool> <json>   call an MCP tool and answer with its text
    RUN <command>        run a shell command and answer with its output and status
    SAY <text>           answer with that text (any other prompt is answered `heard <prompt as JSON>`)
    LINES <count>        answer with that many numbered lines
    RECALL               answer with this conversation's earlier prompts
    ASK                  be `blocked` until Enter or y approves, or n or Escape rejects
    SLOW                 be `working` until Escape or Ctrl+C interrupts, or f finishes
    FAIL                 end the turn in `error`
    EXIT <status>

Shift+Enter inserts a newline, and Ctrl+U clears the prompt.
"""

import argparse
import codecs
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

NEWLINES = ("\x1b[13;2u", "\x1b[27;2;13~", "\x1b\r", "\n")
PASTE_START, PASTE_END = "\x1b[200~", "\x1b[201~"
KEY = re.compile(r"\x1b\[[0-?]*[@-~]|\x1b\r|.", re.DOTALL)


def install(name: str = "scripted", **keys: object) -> Path:
    """Write the profile into the test's HOME. `keys` add to it or replace its keys."""
    import tomli_w

    from zenith_tui import paths

    profile = {
        "command": [sys.executable, "-S", __file__],
        "launch": {"connect": {"args": ["--mcp={mcp_url}"]}},
        "conversation": {
            "start": {"args": ["--session={conversation}"]},
            "resume": {"args": ["--session={conversation}", "--resume"]},
            "transcripts": "~/.scripted/{conversation}.jsonl",
            "answer": {"where": {"role": "agent"}, "text": "text"},
            "prompt": {"where": {"role": "user"}, "text": "text"},
            "command": {"where": {"role": "shell"}, "text": "text"},
        },
        "storage": {"folder": "~", "conversations": [".scripted"]},
    }
    path = paths.user_profiles_dir() / f"{name}.toml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(tomli_w.dumps(profile | keys), encoding="utf-8")
    return path


def show(text: str) -> None:
    sys.stdout.buffer.write(text.replace("\n", "\r\n").encode())
    sys.stdout.buffer.flush()


def report(state: str) -> None:
    show(f"\x1b]7501;state={state}:app=scripted\x1b\\")


def read_keys() -> Iterator[str]:
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    while data := os.read(0, 1 << 20):
        yield from KEY.findall(decoder.decode(data))


class Agent:
    def __init__(self, mcp_url: str | None, session: str) -> None:
        self.mcp_url = mcp_url
        self.transcript = Path.home() / ".scripted" / f"{session}.jsonl"
        self.keys = read_keys()

    def run(self) -> None:
        report("idle")
        while True:
            prompt = self.read_prompt()
            report("working")
            answer, state = self.obey(prompt)
            self.record("user", prompt)
            if prompt.startswith("RUN "):
                self.record("shell", prompt.removeprefix("RUN "))
            self.record("agent", answer)
            show(f"{answer}\n")
            report(state)

    def read_prompt(self) -> str:
        show("> ")
        prompt, pasting = "", False
        for key in self.keys:
            if key in (PASTE_START, PASTE_END):
                pasting = key == PASTE_START
            elif key == "\r" and not pasting:
                if prompt:
                    show("\n")
                    return prompt
            elif key in ("\x15", "\x03", "\x7f"):
                prompt = prompt[:-1] if key == "\x7f" else ""
                show(f"\r\x1b[K> {prompt}")
            elif key == "\x04":
                break
            elif key in (*NEWLINES, "\r") or not key.startswith("\x1b"):
                typed = "\n" if key in (*NEWLINES, "\r") else key
                prompt += typed
                show(typed)
        sys.exit(0)

    def obey(self, prompt: str) -> tuple[str, str]:
        """The answer, and the state that the turn ends in."""
        word, _, rest = prompt.partition(" ")
        match word:
            case "CALL":
                tool, _, arguments = rest.partition(" ")
                return self.call(tool.removeprefix("mcp__zenith__"), json.loads(arguments or "{}")), "done"
            case "RUN":
                run = subprocess.run(rest, shell=True, stdin=subprocess.DEVNULL, capture_output=True)
                return f"{(run.stdout + run.stderr).decode(errors='replace')}status {run.returncode}", "done"
            case "SAY":
                return rest, "done"
            case "LINES":
                return "\n".join(f"line {n}" for n in range(1, int(rest) + 1)), "done"
            case "RECALL":
                return f"recalled {json.dumps(self.earlier_prompts())}", "done"
            case "ASK":
                show("Allow? (y/n)\n")
                report("blocked:kind=permission")
                return (
                    ("approved", "done")
                    if self.press("\r", "y", "n", "\x1b") in "\ry"
                    else ("rejected", "idle")
                )
            case "SLOW":
                return (
                    ("finished", "done")
                    if self.press("f", "\x1b", "\x03") == "f"
                    else ("interrupted", "idle")
                )
            case "FAIL":
                return "the model failed", "error"
            case "EXIT":
                sys.exit(int(rest or 0))
        return f"heard {json.dumps(prompt, ensure_ascii=False)}", "done"

    def press(self, *wanted: str) -> str:
        return next(key for key in self.keys if key in wanted)

    def call(self, tool: str, arguments: object) -> str:
        hello = {
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": {"name": "scripted", "version": "1"},
        }
        try:
            self.request("initialize", hello)
            reply = self.request("tools/call", {"name": tool, "arguments": arguments})
        except (OSError, ValueError) as error:
            return f"no server: {error}"
        if "error" in reply:
            return f"protocol error: {reply['error']['message']}"
        text = "\n".join(item.get("text", "") for item in reply["result"]["content"])
        return f"tool error: {text}" if reply["result"].get("isError") else text

    def request(self, method: str, params: object) -> dict:
        import urllib.request  # slow to import

        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()
        headers = {
            "Authorization": f"Bearer {os.environ['ZENITH_TOKEN']}",
            "Content-Type": "application/json",
            "Accept": "application/json",
        }
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(urllib.request.Request(self.mcp_url or "", body, headers)) as response:
            return json.load(response)

    def record(self, role: str, text: str) -> None:
        self.transcript.parent.mkdir(exist_ok=True)
        with self.transcript.open("a") as file:
            file.write(json.dumps({"role": role, "text": text}) + "\n")

    def earlier_prompts(self) -> list[str]:
        lines = self.transcript.read_text().splitlines() if self.transcript.exists() else []
        return [entry["text"] for entry in map(json.loads, lines) if entry["role"] == "user"]


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--mcp")
    parser.add_argument("--session", default="unnamed")
    parser.add_argument("--resume", action="store_true")
    parser.add_argument("--version", action="version", version="scripted 1.0")
    options, _ = parser.parse_known_args()
    agent = Agent(options.mcp, options.session)
    if options.resume and not agent.transcript.exists():
        sys.exit(f"No conversation {options.session}")
    if sys.platform != "win32" and os.isatty(0):
        import tty

        tty.setraw(0)
    show(f"\x1b[?2004h\x1b[>4;1m{'resumed and ' if options.resume else ''}ready\n")
    agent.run()


if __name__ == "__main__":
    main()
