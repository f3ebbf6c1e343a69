"""`config`: where the settings are, and what is in force."""

from pathlib import Path
from typing import Any

import click
import msgspec

from zenith_tui import paths
from zenith_tui.cli.options import json_option, vault_option
from zenith_tui.cli.printing import print_json, say, warn
from zenith_tui.client import control


@click.command()
@vault_option
@json_option
def config(vault: Path, as_json: bool) -> None:
    """Print the paths of settings, profiles and state, and every value in force."""
    from zenith_tui.agents.profiles import Profiles
    from zenith_tui.config import Config
    from zenith_tui.config.toml_files import toml_text

    profiles = Profiles()
    try:
        in_force: dict[str, Any] = control.call(vault, "settings")  # a host knows its own flags
    except control.NoHost:
        in_force = Config(vault).summary()
    places = {
        "vault": vault,
        "settings": paths.settings_file(),
        "vault_settings": paths.vault_settings_file(vault),
        "profiles": paths.user_profiles_dir(),
        "shipped_profiles": paths.shipped_profiles_dir(),
        "state": paths.state_dir(vault),
        "cache": paths.cache_dir(vault),
        "log": paths.log_file(vault),
    }
    commands = {name: profile.command for name, profile in profiles.all.items()}
    problems = in_force["problems"] = [*in_force["problems"], *profiles.problems]
    if as_json:
        print_json(msgspec.to_builtins({"paths": places, **in_force, "profiles": commands}, enc_hook=str))
    else:
        lines = [f"# {name.replace('_', ' '):<17}{path}" for name, path in places.items()]
        lines.append("")
        for key, value in in_force["settings"].items():
            source = in_force["sources"].get(key)
            lines.append(f"{key} = {toml_text(value)}" + (f"  # from {source}" if source else ""))
        lines.append("")
        lines += [f"# profile {name}: {toml_text(command)}" for name, command in commands.items()]
        say(*lines)
    warn(*problems)
