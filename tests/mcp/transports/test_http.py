import asyncio
import io
import json
import logging
import os
import subprocess
import sys
from urllib.parse import urlsplit

import psutil
import pytest

from tests.support import scripted_agent
from tests.support.agent import surveyed
from tests.support.served import hello, request, serving, text_of, tool_call
from tests.support.waiting import eventually
from zenith_tui.mcp import jsonrpc
from zenith_tui.mcp.access import OutsideToken
from zenith_tui.mcp.transports.origins import objection

META = "io.modelcontextprotocol/"


async def status(served, path="/mcp", method="POST", headers=None, **body):
    url = served.url.replace("/mcp", path)
    headers = served.authorization if headers is None else headers
    async with served.http.request(method, url, headers=headers, **(body or {"json": hello()})) as response:
        return response.status


async def test_every_door_needs_the_token_and_says_how_to_get_it(root):
    async with serving(root) as served:
        for method, path in [
            ("POST", "/mcp"),
            ("GET", "/mcp"),
            ("GET", "/sse"),
            ("POST", "/messages"),
            ("POST", "/hook"),
        ]:
            for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer é"}):
                async with served.http.request(
                    method, served.url.replace("/mcp", path), headers=headers
                ) as reply:
                    assert reply.status == 403
                    assert "zenith-tui token" in await reply.text()
        assert await status(served, f"/mcp?token={served.token}", headers={}) == 200
        assert await status(served, "/hook") == 403

        # What mcp-remote probes before it connects.
        assert await status(served, "/.well-known/oauth-authorization-server", "GET", {}) == 404
        assert await status(served, "/sse") == await status(served, method="GET") == 405

        assert await status(served, headers=served.authorization | {"Origin": "https://site.example"}) == 403
        assert await status(served, headers=served.authorization | {"Host": "site.example"}) == 403
        assert await status(served, headers=served.authorization | {"Host": "localhost:1"}) == 200

        new = OutsideToken(root).rotate()
        assert await status(served) == 403
        assert await status(served, headers={"Authorization": f"Bearer {new}"}) == 200


@pytest.mark.parametrize(
    ("host", "origin", "bind", "allowed"),
    [
        ("[::1]:9", "http://localhost:9", "127.0.0.1", True),
        ("LOCALHOST", None, "127.0.0.1", True),
        ("localhost", "null", "127.0.0.1", False),
        ("localhost", "http://localhost.site.example", "127.0.0.1", False),
        ("site.example@localhost", None, "127.0.0.1", False),
        ("[", None, "127.0.0.1", False),
        (None, None, "127.0.0.1", False),
        (None, None, "", False),
        ("192.0.2.7:9", None, "127.0.0.1", False),
        ("192.0.2.7:9", None, "0.0.0.0", True),
        ("site.example:9", None, "0.0.0.0", False),
    ],
)
def test_hosts_and_origins(host, origin, bind, allowed):
    assert (objection(host, origin, bind) is None) == allowed


async def test_bad_requests_are_refused_and_no_token_is_logged(root, caplog):
    caplog.set_level(logging.DEBUG)
    async with serving(root) as served:
        assert await status(served, data=b"{") == 400
        assert await status(served, data=b'{"params":{"a":' + b"[" * 100_000) == 400
        assert await status(served, data=io.BytesIO(b" " * (jsonrpc.MAX_MESSAGE_BYTES + 1))) == 413
        assert (
            await status(
                served, headers=served.authorization | {"MCP-Protocol-Version": "1999"}, json=request("ping")
            )
            == 400
        )

        reader, writer = await asyncio.open_connection("127.0.0.1", urlsplit(served.url).port)
        writer.write(f"GET /sse?token={served.token} not http\r\n\r\n".encode())
        assert b" 400 " in await reader.read()
        writer.close()

        client = await served.client()
        assert (await client.send(request("nothing")))["error"]["code"] == jsonrpc.METHOD_NOT_FOUND
        for tool in ("vault_open", "list_panes", "openDiff", "approve"):
            assert (await client.send(tool_call(tool)))["error"]["code"] == jsonrpc.INVALID_PARAMS
        assert served.token not in caplog.text


async def test_a_session_from_handshake_to_goodbye(root):
    async with serving(root) as served:
        client = await served.client("gardener")
        assert [each.actor.name for each in served.workspace.clients.connected] == ["gardener (outside)"]
        notification = {"jsonrpc": "2.0", "method": "notifications/initialized"}
        assert await client.send(notification) is None
        batch = [request("ping"), notification, request("tools/list")]
        assert [reply["id"] for reply in await client.send(batch)] == [batch[0]["id"], batch[2]["id"]]
        assert await status(served, method="DELETE", headers=client.headers) == 204
        assert not served.workspace.clients.connected
        assert await status(served, headers=client.headers, json=request("ping")) == 404

        for asked, given in [("2024-11-05",) * 2, ("2025-03-26",) * 2, ("2099-01-01", "2025-11-25")]:
            assert (await client.send(hello(revision=asked)))["result"]["protocolVersion"] == given


async def test_the_stateless_revision_checks_its_headers(root):
    async def post(method, revision="2026-07-28", headers=None, **params):
        meta = {META + "protocolVersion": revision, META + "clientCapabilities": {}}
        stated = (
            served.authorization | {"MCP-Protocol-Version": revision, "Mcp-Method": method} | (headers or {})
        )
        async with served.http.post(
            served.url, json=request(method, _meta=meta, **params), headers=stated
        ) as reply:
            body = await reply.json()
            return reply.status, body["error"]["code"] if "error" in body else body["result"]["resultType"]

    async with serving(root) as served:
        assert await post("server/discover") == (200, "complete")
        assert await post("tools/call", name="list_notes", headers={"Mcp-Name": "list_notes"}) == (
            200,
            "complete",
        )
        assert await post("tools/call", name="list_notes", headers={"Mcp-Name": "view"}) == (400, -32020)
        assert await post("tools/list", headers={"Mcp-Method": "ping"}) == (400, -32020)
        assert await post("tools/list", revision="2099-01-01") == (400, -32022)
        assert await post("nothing") == (404, -32601)


async def test_a_write_is_withdrawn_when_its_client_cancels_or_hangs_up(root):
    async with serving(root, require_approval=True) as served:
        served.workspace.outer.set_attached(True)
        client, reviews = await served.client(), served.workspace.reviews
        for give_up in ("cancel", "hang up"):
            message = tool_call("create", path="Late.md", file_text="late")
            waiting = asyncio.create_task(client.send(message))
            await eventually(lambda: reviews.pending)
            if give_up == "cancel":
                params = {"requestId": message["id"]}
                await client.send({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params})
                assert "cancelled" in (await waiting)["error"]["message"]
            else:
                waiting.cancel()
            await eventually(lambda: not reviews.pending)
        assert not (root / "Late.md").exists()
        assert "Late" not in text_of(await client.send(tool_call("list_notes")))


async def test_a_closed_panes_token_is_worthless(root):
    scripted_agent.install()
    async with serving(root) as served:
        pane = await served.workspace.panes.open("scripted")
        client = await served.client(token=pane.token)
        assert [each.actor for each in served.workspace.clients.connected] == [pane.actor]
        await served.workspace.panes.close(pane)
        assert await status(served, headers=client.headers) == 403
        assert not served.workspace.clients.connected


async def relayed(served, token, report):
    command = [sys.executable, "-m", "zenith_tui.client.hook_relay", served.url.replace("/mcp", "/hook")]
    given = {"input": json.dumps(report).encode(), "env": os.environ | {"ZENITH_TOKEN": token}}
    run = await asyncio.to_thread(subprocess.run, command, capture_output=True, **given)
    return run.returncode, run.stdout + run.stderr


async def test_a_hook_names_the_pane_whose_own_editor_changed_a_note(root):
    note = root / "Garden.md"
    note.write_text("radish")
    scripted_agent.install()
    async with serving(root) as served:
        pane, history = await served.workspace.panes.open("scripted"), served.workspace.vault.history
        await surveyed(history)
        headers = {"Authorization": f"Bearer {pane.token}"}
        for event, text in [("PreToolUse", "radish"), ("PostToolUse", "kale")]:
            note.write_text(text)
            report = {"hook_event_name": event, "tool_name": "Edit", "tool_input": {"file_path": str(note)}}
            assert await relayed(served, pane.token, report) == (0, b"")
        assert [(entry.author, entry.paths) for entry in await history.entries()] == [
            (pane.name, ["Garden.md"])
        ]
        assert await status(served, "/hook", headers=headers, json={"tool_input": 3}) == 400
        code, complaint = await relayed(served, "wrong", report)
        assert (code, b"403" in complaint) == (1, True)  # with 2, Claude would refuse the edit


STATELESS_CALL = """
import json, sys, http.client
address, headers, body = json.loads(sys.argv[1])
connection = http.client.HTTPConnection(address)
connection.request("POST", "/mcp", json.dumps(body), headers)
print(connection.getresponse().read().decode())
"""


async def test_two_copies_of_a_client_are_told_apart_where_only_root_sees_all_connections(root, monkeypatch):
    def as_on_macos(kind):
        raise psutil.AccessDenied

    async def call_from_a_new_process(tool, **arguments):
        meta = {META + "protocolVersion": "2026-07-28", META + "clientCapabilities": {}}
        body = request("tools/call", _meta=meta, name=tool, arguments=arguments)
        stated = {"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/call", "Mcp-Name": tool}
        given = jsonrpc.encode([urlsplit(served.url).netloc, served.authorization | stated, body]).decode()
        command = [sys.executable, "-I", "-S", "-c", STATELESS_CALL, given]
        child = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
        return (await child.communicate())[0].decode()

    (root / "n.md").write_text("the first text")
    monkeypatch.setattr(psutil, "net_connections", as_on_macos)
    async with serving(root) as served:
        assert "the first text" in await call_from_a_new_process("read_note", path="n")
        assert "you have not read it" in await call_from_a_new_process("vault_write", path="n", content="x")
