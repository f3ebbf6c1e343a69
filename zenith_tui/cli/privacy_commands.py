"""`zenith-tui privacy`."""

from pathlib import Path
from typing import Any

import click

from zenith_tui.cli.options import json_option, path_in_vault, vault_option
from zenith_tui.cli.printing import print_json, print_table, say
from zenith_tui.client import control
from zenith_tui.errors import ZenithError


@click.command()
@click.argument("action", type=click.Choice(["list", "release", "confirm"]), default="list")
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@json_option
@vault_option
def privacy(action: str, paths: tuple[str, ...], as_json: bool, vault: Path) -> None:
    """List what is private, or say otherwise.

    `release PATH` makes public what is still private after leaving a private folder.
    `confirm` gives agents notes again after a private folder has vanished.
    """
    if bool(paths) != (action == "release"):
        raise click.UsageError("`release` needs a PATH, and the other actions take none.")
    if action == "list":
        _print_report(_ask(vault, "report"), as_json)
    elif action == "confirm":
        say(_ask(vault, "confirm"))
    for path in paths:
        say(_ask(vault, "release", path=path_in_vault(vault, path)))


def _print_report(report: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(report)
    elif report["private"] or report["problem"]:
        say(*report["private"])
    else:
        click.echo("No note is private.")
    if report["still_private"] and not as_json:
        click.echo("\nStill private, until `zenith-tui privacy release PATH`:")
        print_table(["PATH", "WHY"], [[each["path"], each["reason"]] for each in report["still_private"]])
    if report["problem"]:
        raise ZenithError(f"Agents get no notes. {report['problem']}")


def _ask(vault: Path, name: str, **arguments: object) -> Any:
    try:
        return control.call(vault, "privacy", name=name, arguments=arguments)
    except control.NoHost:
        from zenith_tui.config import Config
        from zenith_tui.vault.privacy import PrivacyPolicy
        from zenith_tui.vault.privacy.user_requests import REQUESTS

        return REQUESTS[name](PrivacyPolicy.of(Config(vault)), **arguments)
