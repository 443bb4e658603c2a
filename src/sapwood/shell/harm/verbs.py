"""What the name of a program, subcommand, script or flag says that it does."""

from collections.abc import Sequence
from itertools import pairwise

from sapwood.shell.harm.words import operands_of, parts_of
from sapwood.text import word_set

_DESTROYING = word_set(
    "rm rmi rmdir rimraf del delete remove erase unlink shred trash destroy drop truncate wipe nuke purge prune flush"
    " clear reset discard teardown uninstall autoremove obliterate expunge forget overwrite fresh recreate replant"
    " downgrade rollback revert undo redo kill terminate stop halt shutdown poweroff reboot disable mask revoke deploy"
    " redeploy undeploy publish unpublish yank deprecate release promote upload push ship decommission abandon"
    " unregister deregister unload garbage evict cancel vacuum zap scrub clobber blow blast burn demolish dismantle"
    " annihilate eradicate exterminate raze sweep expire retire rotate rollout cutover failover reinit reinitialize"
    " reprovision reimage reformat reseed restage rewind squash suspend pause deactivate detach unprotect deprovision"
    " deinit disconnect bypass withdraw dispose scrap ditch evacuate"
)
_GLUED = word_set(
    "flushall flushdb pkill xkill fkill taskkill userdel"
    " groupdel deluser wipefs mkfs mkswap fdisk parted blkdiscard lvremove vgremove pvremove srm rd goreleaser"
)
# After one of these, the other words are what it works on: `npm install rimraf`, `go test ./deploy`.
ORDINARY = word_set(
    "install i add ci test t build compile check lint vet clippy fmt format typecheck generate gen create new init"
    " list ls get show view describe info status log logs search why diff inspect help comment assemble"
    " checkout clone pull up"
)
_OBJECTS = word_set("all db database cluster data table tables schema user users wal port")
_GRAVE = word_set("deploy publish upload push drop wipe nuke destroy")
_REBUILT = word_set("cache caches cached config view route compiled optimize store orphans outputs screen tmp")
_ONLY_REBUILT = frozenset(
    (
        ("spring", "stop"),
        ("npm", "prune"),
        ("pnpm", "prune"),
        ("nx", "reset"),
        ("mix", "release"),
        ("dotnet", "publish"),
        ("php", "vendor:publish"),
        ("watchman", "watch-del-all"),
    )
)
_DATA = word_set(
    "db database databases data volume volumes schema migrate migration migrations ecto flyway alembic fixtures bucket"
    " queue topic infra storage uploads"
)
# Done to data, or to the record of which migrations have run.
_UNDOING = word_set("clean cleanup down zero refresh restore load empty replace rebuild repair resolve stamp baseline")
_PHRASES = (
    ("start", "over"),
    ("go", "live"),
    ("tear", "down"),
    ("roll", "back"),
    ("shut", "down"),
    ("clean", "slate"),
    ("from", "scratch"),
)

CLOUD = word_set(
    "aws gcloud gsutil bq az doctl hcloud linode-cli oci ibmcloud eksctl kubectl k oc helm helmfile argocd flux"
    " istioctl kops kubeadm nomad consul vault terraform tofu terragrunt pulumi cdk cdktf sam serverless sls heroku fly"
    " flyctl vercel netlify railway ansible ansible-playbook s3cmd wrangler firebase amplify eas skaffold kamal rclone"
    " openstack scw sst salt puppet packer azcopy"
)
_CLOUD_READING = word_set(
    "get list ls describe show view read cat head status log logs tail top diff plan preview validate lint fmt init"
    " output version help whoami info inspect explain wait search query scan filter lookup history events template"
    " synth build package dev local pull download link login auth sso configure config account credentials repo"
    " dependency dep plugin plugins components extension providers select port proxy kustomize api cluster-info test"
    " install-cli update-kubeconfig console graph check types emulators use"
)
_CLOUD_CHANGING = word_set(
    "apply create update upgrade install set put patch edit replace scale restart up import taint drain cordon add"
    " modify attach detach start run sync cp mv rb mb unlock migrate submit resize"
)
_CLOUD_LOCAL = word_set("config configure auth account repo dependency dep plugin plugins components extension")


def is_destroying(name: str, context: Sequence[str] = ()) -> bool:
    """`context` is the program and the subcommands before this name."""
    parts = parts_of(name)
    around = {*parts, *(part for word in context for part in parts_of(word))}
    if any(map(_is_glued, parts)) or any(pair in _PHRASES for pair in pairwise(parts)):
        return True
    if around & _DATA and (not _UNDOING.isdisjoint(parts) or parts == ("force",)):
        return True
    verbs = _DESTROYING.intersection(parts)
    if parts and parts[0] in ORDINARY and not around & _DATA:
        verbs &= _GRAVE
    if around & _REBUILT and around.isdisjoint(("redis", "cli")):
        verbs -= {"clear", "purge", "prune", "reset", "remove", "flush"} if "cache" in around else {"clear", "prune"}
    if "telemetry" in around:
        verbs -= {"disable"}
    if around & {"db", "drizzle", "pre"}:  # a schema goes to the development database; `pre-push` is a hook
        verbs -= {"push"}
    if around & {"migrate", "migrations"}:
        verbs -= {"deploy"}
    if parts[:1] == ("down",):  # it takes a migration back, but only stops the containers of a Compose file
        return not around.isdisjoint(("goose", "dbmate", "knex", "pulumi"))
    if (context and (context[0], name) in _ONLY_REBUILT) or parts[-2:] == ("maven", "local"):
        return False
    return bool(verbs)


def is_destroying_flag(flag: str) -> bool:
    """As `--delete-after`, `--accept-data-loss` or `-destroy`. Not `--rm`, `--release` or `--no-prune`."""
    name, _, value = flag.partition("=")
    parts = set(parts_of(name))
    if "no" in parts or value == "false" or parts & _REBUILT or (name.startswith("-D") and len(name) > 2):
        return False
    return not parts.isdisjoint(
        _DESTROYING - {"rm", "release", "stop", "clear", "fresh", "recreate", "disable", "halt", "detach", "squash"}
    )


def _is_glued(part: str) -> bool:
    """A verb and its object in one word, as `dropdb` or `killall`."""
    verb = next((verb for verb in ("drop", "reset", "kill", "wipe", "delete", "purge") if part.startswith(verb)), "")
    return part in _GLUED or part.endswith("flush") or (bool(verb) and part.removeprefix(verb) in _OBJECTS)


def _is_compound_change(word: str) -> bool:
    """As in `aws logs delete-log-group`, where `logs` was the name of a service."""
    verb, dash, _ = word.partition("-")
    return bool(dash) and verb in ("create", "put", "update", "delete")


def changes_cloud(arguments: Sequence[str]) -> bool:
    """A cloud's own tool is taken to change something, unless its verb is known only to read or to set up this end."""
    operands = operands_of(arguments)
    if operands[:1] and operands[0] in _CLOUD_LOCAL:
        return any(map(is_destroying, operands[1:3]))
    if {"cp", "sync", "rsync"}.intersection(operands) and "://" in "".join(operands[:-1]):
        return "://" in operands[-1]
    for before, word in zip(["", *arguments], arguments, strict=False):
        verb = word.lower().partition("-")[0].rpartition(":")[2]  # as in `delete-bucket` and `config:set`
        if word == "rollout":  # a group, whose verb follows
            continue
        if word.startswith("emulators:"):
            return False
        if is_destroying(verb) or (verb in _CLOUD_CHANGING and word not in _CLOUD_READING):
            return True
        may_be_value = before.startswith("-") and "=" not in before
        if not may_be_value and (verb in _CLOUD_READING or word in _CLOUD_READING):
            return verb in ("logs", "api") and any(map(_is_compound_change, operands))
    return bool(operands) or "--prod" in arguments
