"""The Agent Client Protocol, version 1, which Kimi Code speaks.

`kimi -p` would give no text until it is whole, run every tool unasked, and leave its session in that mode
for the pane that continues it.
"""

import sys
from typing import Any

from zenith_tui.agents.clis import kimi
from zenith_tui.agents.config_entry import SERVER
from zenith_tui.agents.headless.exchange import (
    Channel,
    Dialect,
    Exchange,
    Failure,
    RpcPeer,
    ToolServer,
    text_of,
)
from zenith_tui.agents.headless.run_events import Called, ConversationOpened, Delayed, Delta, Returned, Said

_FILE_CHANGES = ("edit", "delete", "move")


async def talk(channel: Channel, exchange: Exchange) -> str:
    listener = _Listener(exchange)
    peer = RpcPeer(channel, listener.hear)
    # To a client that takes no notices, they are sent as part of the answer.
    await peer.request("initialize", protocolVersion=1, clientCapabilities={"session": {"notices": {}}})
    place = {"cwd": str(exchange.cwd), "mcpServers": [_server(exchange.server)] if exchange.server else []}
    if session := exchange.conversation:
        await peer.request("session/resume", sessionId=session, **place)
    else:
        session = (await peer.request("session/new", **place))["sessionId"]
    exchange.report(ConversationOpened(session))
    if exchange.model:
        await peer.request(
            "session/set_config_option", sessionId=session, configId="model", value=exchange.model
        )
    ending = await peer.request(
        "session/prompt", sessionId=session, prompt=[{"type": "text", "text": str(exchange.prompt)}]
    )
    answer = listener.end_message()
    if (reason := ending["stopReason"]) != "end_turn":
        raise Failure(f"The answer was cut short ({reason.replace('_', ' ')}).")
    return answer


def _server(server: ToolServer) -> dict[str, Any]:
    if server.url:
        headers = [{"name": "Authorization", "value": f"Bearer {server.token}"}]
        return {"type": "http", "name": SERVER, "url": server.url, "headers": headers}
    args = ["-P", "-m", "zenith_tui", "mcp", "--vault", str(server.vault)]
    env = [{"name": "ZENITH_TOKEN", "value": server.token}]
    return {"name": SERVER, "command": sys.executable, "args": args, "env": env}


class _Listener:
    def __init__(self, exchange: Exchange) -> None:
        self._exchange, self._report = exchange, exchange.report
        self._chunks: list[str] = []
        self._tools: dict[str, str] = {}
        """By call. Its first title is the tool's name; later ones describe what it does."""

    def end_message(self) -> str:
        if text := "".join(self._chunks):
            self._report(Said(text))
        self._chunks.clear()
        return text

    async def hear(self, method: str, params: Any) -> object:
        match method, params:
            case "session/update", {"update": {"sessionUpdate": "agent_message_chunk"} as chunk}:
                if not kimi.is_own_remark(chunk):
                    self._chunks.append(text_of(chunk.get("content")))
                    self._report(Delta(self._chunks[-1]))
            case "session/update", {"update": {"sessionUpdate": "notice"} as notice}:
                if kimi.starts_over(notice):
                    self._chunks.clear()
                    self._report(Delayed(text_of(notice.get("description"))))
            case "session/update", {"update": {"toolCallId": str()} as call}:
                self._follow(call)
            case "session/request_permission", {
                "toolCall": {"toolCallId": str()} as call,
                "options": list(options),
            }:
                wanted = "allow_once" if await self._is_permitted(call) else "reject_once"
                chosen = [
                    {"outcome": "selected", "optionId": o["optionId"]} for o in options if o["kind"] == wanted
                ]
                return {"outcome": chosen[0] if chosen else {"outcome": "cancelled"}}
        return None

    def _follow(self, call: dict[str, Any]) -> None:
        name = call["toolCallId"]
        if name not in self._tools and "title" in call:
            self.end_message()
            self._tools[name] = str(call["title"])
        if name in self._tools:
            self._report(Called(name, self._tools[name], call.get("rawInput")))
            if (status := call.get("status")) in ("completed", "failed"):
                self._report(Returned(name, text_of(call.get("content")), status == "failed"))

    async def _is_permitted(self, call: dict[str, Any]) -> bool:
        self._follow(call)
        permit, arguments = self._exchange.permit, call.get("rawInput")
        if permit is None or call.get("kind") in _FILE_CHANGES:
            return False
        return await permit(
            self._tools.get(call["toolCallId"], ""), arguments if isinstance(arguments, dict) else {}
        )


DIALECT = Dialect(talk, kimi.LOST_CONVERSATION, takes_servers=True, takes_model=True)
