"""Codex's app server, which its editor extensions use. `codex exec` would give no text until it is whole."""

import json
from collections.abc import Mapping
from typing import Any

from zenith_tui import __version__
from zenith_tui.agents.clis.codex import config_file
from zenith_tui.agents.headless.exchange import Channel, Dialect, Exchange, Failure, RpcPeer, parsed, text_of
from zenith_tui.agents.headless.run_events import Called, ConversationOpened, Delayed, Delta, Returned, Said
from zenith_tui.agents.recipes import Fragment
from zenith_tui.config.toml_files import read_toml


async def talk(channel: Channel, exchange: Exchange) -> str:
    listener = _Listener(exchange)
    peer = RpcPeer(channel, listener.hear)
    await peer.request("initialize", clientInfo={"name": "zenith-tui", "version": __version__})
    peer.send(method="initialized")
    if exchange.conversation:
        opened = await peer.request(
            "thread/resume", threadId=exchange.conversation, excludeTurns=True, model=exchange.model
        )
    else:
        opened = await peer.request("thread/start", ephemeral=exchange.permit is None, model=exchange.model)
    listener.thread = opened["thread"]["id"]
    exchange.report(ConversationOpened(listener.thread))
    await peer.request(
        "turn/start", threadId=listener.thread, input=[{"type": "text", "text": str(exchange.prompt)}]
    )
    while not listener.ended:
        await peer.serve_one()
    return listener.answer


class _Listener:
    def __init__(self, exchange: Exchange) -> None:
        self._report = exchange.report
        self.thread = ""
        self.answer = ""
        """The last message: those before it are remarks on the way."""
        self.ended = False

    async def hear(self, method: str, params: Any) -> object:
        is_ours = isinstance(params, dict) and params.get("threadId") == self.thread  # not a subagent's
        match method, params:
            case "item/agentMessage/delta", {"delta": str(text)} if is_ours:
                self._report(Delta(text))
            case "item/completed", {"item": {"type": "agentMessage", "text": str(text)}} if is_ours:
                self.answer = text
                self._report(Said(text))
            case "item/started" | "item/completed", {"item": {"id": str(call)} as item} if tool := _tool(
                item
            ):
                self._report(Called(call, *tool))
                if method == "item/completed":
                    output = item.get("error") or item.get("result") or item.get("aggregatedOutput")
                    self._report(
                        Returned(call, text_of(output), item.get("status") in ("failed", "declined"))
                    )
            case "error", {"willRetry": True, "error": error}:
                self._report(Delayed(_reason(error)))
            case "turn/completed", {"turn": {"status": status} as turn} if is_ours:
                if status != "completed":
                    raise Failure(_reason(turn.get("error")) or f"The turn was {status}.")
                self.ended = True
            # What is approved runs outside the sandbox, past review and the rules for private notes.
            case "item/commandExecution/requestApproval" | "item/fileChange/requestApproval", _:
                return {"decision": "decline"}
            case "mcpServer/elicitation/request", _:
                return {"action": "decline"}
        return None


def _tool(item: Any) -> tuple[str, object] | None:
    match item:
        case {"type": "mcpToolCall", "server": server, "tool": tool}:
            return f"mcp__{server}__{tool}", item.get("arguments")
        case {"type": "commandExecution", "command": command}:
            return "Bash", {"command": command}
        case {"type": "webSearch", "query": query}:
            return "WebSearch", {"query": query}
        case {"type": "fileChange", "changes": changes}:
            return "apply_patch", changes
        case {"type": "collabAgentToolCall", "tool": str(tool)}:
            return tool, {"prompt": item.get("prompt")}
    return None


def _reason(error: Any) -> str:
    """Its message may be the API's own JSON."""
    return text_of(parsed(text_of(error)))


def _without_servers(env: Mapping[str, str]) -> Fragment:
    """Codex has no switch for all of the user's MCP servers, only one for each.

    They go in one table, since `-c` splits its key at every dot, even within quotes.
    """
    names = read_toml(config_file(env)).get("mcp_servers", {})
    entries = ",".join(f"{json.dumps(name, ensure_ascii=False)}={{enabled=false}}" for name in names)
    return Fragment(args=["-c", f"mcp_servers={{{entries}}}"] if names else [])


DIALECT = Dialect(
    talk, lost_conversation="no rollout found", takes_model=True, without_servers=_without_servers
)
