"""`sapwood install`"""

from __future__ import annotations

from dataclasses import asdict

from sapwood.cli.options import JsonOption
from sapwood.cli.outcomes import DryRunOption, HostsArgument, exit_on_failure, show
from sapwood.cli.output import print_json, say
from sapwood.hosts.registry import HOSTS
from sapwood.hosts.transcripts.readers import READERS
from sapwood.install.plans import carry_out, install_plan
from sapwood.install.targets import TARGETS, target


def command(hosts: HostsArgument = None, dry_run: DryRunOption = False, json: JsonOption = False) -> None:
    """Register Sapwood's plugin with your coding agents. Running it again changes only what is out of date."""
    chosen = [target(name) for name in dict.fromkeys(hosts or ())] or [each for each in TARGETS if each.is_present]
    outcomes = []
    for each in chosen:
        outcomes.append(carry_out(install_plan, each, dry_run=dry_run))
        if not json:
            show(outcomes[-1], done="installed", unchanged="already installed", dry_run=dry_run)
    if json:
        print_json([asdict(outcome) for outcome in outcomes])
    elif not outcomes:
        say(f"Found no agent host ({', '.join(HOSTS)}). Install one, then run `sapwood install`.")
    elif not dry_run and any(outcome.host in READERS and not outcome.error for outcome in outcomes):
        say("To learn from a project's earlier sessions too, run `sapwood backfill` in it.")
    exit_on_failure(outcomes)
