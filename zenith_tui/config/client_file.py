"""A client's configuration file, in JSON or TOML."""

import json
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from zenith_tui.config.json_edit import with_member
from zenith_tui.errors import ZenithError
from zenith_tui.storage import write_atomically

Entry = dict[str, Any]

BOM = "\ufeff"
TRANSPORT_KEYS = frozenset({"type", "transport", "command", "args", "url", "headers"})
STDIO_KEYS = frozenset({"env", "env_vars", "cwd"})
HTTP_KEYS = frozenset({"http_headers", "bearer_token_env_var", "bearerTokenEnvVar"})


@dataclass(frozen=True)
class ClientFile:
    path: Path

    @property
    def _is_toml(self) -> bool:
        return self.path.suffix == ".toml"

    @property
    def _table(self) -> str:
        return "mcp_servers" if self._is_toml else "mcpServers"

    def render(self, name: str, entry: Entry) -> str:
        import tomlkit  # too slow to import for a launch

        servers = {self._table: {name: entry}}
        return (
            tomlkit.dumps(servers).rstrip()
            if self._is_toml
            else json.dumps(servers, indent=2, ensure_ascii=False)
        )

    def get(self, name: str) -> object:
        return self._read()[1].get(name)

    def put(self, name: str, entry: Entry, *, keep_bom: bool = True) -> None:
        """Set the entry, and change no other byte."""
        text, servers = self._read()
        if self._is_toml:
            from zenith_tui.config.toml_edits import edited  # tomlkit is slow to import

            changes = {self._table: servers | {name: entry}}
            text = BOM * text.startswith(BOM) + edited(text.removeprefix(BOM), changes)
        else:
            text = with_member(text if text.strip(BOM + " \t\r\n") else "{}\n", (self._table, name), entry)
        try:
            write_atomically(self.path, (text if keep_bom else text.removeprefix(BOM)).encode())
        except OSError as error:
            raise ZenithError(f"Cannot write {self.path}: {error.strerror}.") from error

    def write(self, name: str, entry: Entry) -> bool:
        """Add the entry, or update the one of that name. Returns whether there was one."""
        earlier = self.get(name)
        entry = _updated(earlier, entry) if isinstance(earlier, dict) else entry
        if "url" in entry and self.path.exists():
            self.path.chmod(0o600)  # before it holds the token; a new file has this mode
        if entry != earlier:
            self.put(name, entry)
        return earlier is not None

    def _read(self) -> tuple[str, dict[str, Any]]:
        try:
            text = self.path.read_bytes().decode() if self.path.exists() else ""
            body = text.removeprefix(BOM)
            document = tomllib.loads(body) if self._is_toml else json.loads(body.strip() or "{}")
        except OSError as error:
            raise self._unreadable(f"it cannot be read ({error.strerror})") from error
        except (ValueError, RecursionError) as error:
            raise self._unreadable(
                f"it is not plain {self.path.suffix[1:].upper()} in UTF-8 ({error})"
            ) from error
        servers = document.get(self._table, {}) if isinstance(document, dict) else None
        if not isinstance(servers, dict):
            raise self._unreadable(f"it has no place for a table of {self._table}")
        return text, servers

    def _unreadable(self, reason: str) -> ZenithError:
        return ZenithError(
            f"{self.path} is left as it was: {reason}. Mend or remove it, or paste the entry in yourself."
        )


def _updated(earlier: Entry, entry: Entry) -> Entry:
    """What the user added to the entry stays: it may be a private tag in its environment."""
    if "url" in entry and (earlier.get("env") or {}).get("OBSIDIAN_PRIVATE_TAG"):
        raise ZenithError(
            "The entry that is there sets OBSIDIAN_PRIVATE_TAG, which HTTP cannot carry. "
            "Move that tag to the private_tags setting first."
        )
    dropped = TRANSPORT_KEYS | HTTP_KEYS | (STDIO_KEYS if "url" in entry else frozenset())
    kept = {key: value for key, value in earlier.items() if key not in dropped}
    env = {"env": kept["env"] | entry["env"]} if "env" in entry and isinstance(kept.get("env"), dict) else {}
    return kept | entry | env
