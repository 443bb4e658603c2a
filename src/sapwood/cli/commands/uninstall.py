"""`sapwood uninstall`"""

from __future__ import annotations

import sys
from dataclasses import asdict
from typing import Annotated

import typer

from sapwood import paths
from sapwood.cli.options import JsonOption
from sapwood.cli.outcomes import DryRunOption, HostsArgument, exit_on_failure, show
from sapwood.cli.output import print_json
from sapwood.install.plans import carry_out, uninstall_plan
from sapwood.install.shutdown import shut_down
from sapwood.install.targets import TARGETS, target


def command(
    hosts: HostsArgument = None,
    purge: Annotated[bool, typer.Option("--purge", help="Also delete the memories of every project.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask before purging.")] = False,
    dry_run: DryRunOption = False,
    json: JsonOption = False,
) -> None:
    """Remove Sapwood's plugin from your coding agents and stop the worker. Memories are kept."""
    named = [target(name) for name in dict.fromkeys(hosts or ())]
    if purge and not (yes or dry_run) and sys.stdin.isatty():
        typer.confirm(f"Delete every project's memories in {paths.data_dir()}?", abort=True, err=True)
    outcomes = [carry_out(uninstall_plan, each, dry_run=dry_run) for each in named or TARGETS]
    if not named:  # a host that we never touched is no concern, even if its settings are broken
        outcomes = [
            each for each in outcomes if each.steps or each.notes or (each.error and target(each.host).folder.exists())
        ]
    own = shut_down(purge=purge, dry_run=dry_run)
    if json:
        print_json([asdict(outcome) for outcome in (*outcomes, own)])
    else:
        for outcome in outcomes:
            show(outcome, done="uninstalled", unchanged="nothing to remove", dry_run=dry_run)
        show(own, done="purged" if purge else "stopped", unchanged="not running", dry_run=dry_run)
    exit_on_failure([*outcomes, own])
