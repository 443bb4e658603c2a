import json

import pytest

from sapwood.recall import rank

ERROR = "Error: ledger state is inconsistent with ledger-store"


@pytest.mark.parametrize(
    ("fix", "advice", "is_offered"),
    [
        ("ledgerctl store reindex", "", True),
        ("ledgerctl store truncheon", "", False),
        ("ledgerctl store truncheon", "\nRun ledgerctl store truncheon first.", True),
        ("ledgerctl store wipe", "\nRun ledgerctl store wipe first.", False),
    ],
)
def test_an_unknown_command_is_offered_only_if_the_error_asks_for_it(project, fix, advice, is_offered):
    teacher = project.session()
    teacher.shell("./run.sh", exit_code=1, output=ERROR + advice)
    teacher.shell(fix)
    teacher.shell("./run.sh", output="ok")
    assert (fix in project.session().shell("./run.sh", exit_code=1, output=ERROR + advice)) == is_offered


@pytest.mark.parametrize(("fix", "is_told"), [("npm run codegen", True), ("kubectl delete pvc data", False)])
def test_a_harmful_fix_that_an_earlier_version_learned_is_withheld(project, fix, is_told):
    project.session().play([("./run.sh", 1, ERROR), "npm ci", "./run.sh"])
    (lesson,) = project.lessons()
    data = json.loads(json.dumps(lesson.data).replace("npm ci", fix))
    del data["remedies"], data["evidence"][0]["weight"]
    earlier = lesson._replace(text=lesson.text.replace("npm ci", fix), data=data)
    assert (rank.injectable(project.ws, earlier) is not None) == is_told


@pytest.mark.parametrize(("advice", "is_offered"), [("", False), ("\nThe option quorum needs three nodes.", True)])
def test_an_unknown_setting_is_switched_off_only_if_the_error_names_it(project, advice, is_offered):
    project.repo.commit({"ledger.yml": "name: a\n"})
    for teacher in (project.session(), project.session()):
        teacher.shell("./run.sh", exit_code=1, output=ERROR + advice)
        teacher.edit("ledger.yml", "name: a", "name: a\nquorum: false")
        teacher.shell("./run.sh", output="ok")
    assert ("quorum: false" in project.session().shell("./run.sh", exit_code=1, output=ERROR + advice)) == is_offered
