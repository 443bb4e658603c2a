"""`sapwood ui` as a real process: its guards over HTTP, and its pages in Chromium."""

import http.client
import os
import shutil
import signal
import subprocess
import time
from contextlib import closing, contextmanager
from urllib.parse import urlencode, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from sapwood.facts.standing import AGENT
from sapwood.manage.remember import remember
from sapwood.recall.brief import brief
from sapwood.team import folder
from sapwood.team.card import Card
from sapwood.team.sync import reconcile
from sapwood.workspace import open_workspace
from support import SAPWOOD, files_holding, teach_lesson

SCRIPT = "</textarea><script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"


@contextmanager
def launched(repo):
    with subprocess.Popen([*SAPWOOD, "ui", "--no-open"], cwd=repo.root, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield urlsplit(server.stdout.readline().strip())
        finally:
            server.send_signal(signal.SIGINT)
            server.wait(60)


@pytest.fixture
def site(repo):
    with launched(repo) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    with sync_playwright() as playwright, closing(playwright.chromium.launch(executable_path=program)) as chromium:
        expect.set_options(timeout=60_000)
        yield chromium


@pytest.fixture
def page(browser, site):
    """A tab that must never break the security policy, raise an error or ask another server for anything."""
    faults = []
    with closing(browser.new_page()) as tab:
        tab.set_default_timeout(60_000)
        tab.on("pageerror", faults.append)
        tab.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        tab.on("request", lambda request: urlsplit(request.url).netloc != site.netloc and faults.append(request.url))
        yield tab
    assert faults == []


def save(repo, text, key=None):
    with open_workspace(repo.root) as ws:
        return remember(ws, text, None, key, None, time.time())


def visit(page, site, name):
    page.goto(site.geturl())
    page.get_by_role("navigation", name="Pages").get_by_role("link", name=name).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(name)


def press(page, button, notice):
    page.get_by_role("button", name=button).click()
    expect(page.get_by_role("status")).to_contain_text(notice)


def refused(page, button, reason):
    page.get_by_role("button", name=button).click()
    expect(page.get_by_role("alert")).to_contain_text(reason)


def open_form(page, site, text, form):
    visit(page, site, "Memories")
    page.get_by_role("link", name=text).first.click()
    page.locator("summary").get_by_text(form, exact=True).click()


def reword(page, site, old, new):
    open_form(page, site, old, "Edit")
    page.get_by_label("New wording").fill(new)
    press(page, "Save", "Saved")


def texts(repo, *options):
    return sorted(memory["text"] for memory in repo.json("list", *options))


def next_brief(repo):
    with open_workspace(repo.root) as ws:
        reconcile(ws)
        return brief(ws, time.time()).text


def team_texts(repo):
    return [card.text for card in folder.read(repo.root).cards.values()]


def tab_to(page, control):
    page.wait_for_load_state()
    for _ in range(40):
        page.keyboard.press("Tab")
        if control.evaluate("element => element === document.activeElement"):
            return
    pytest.fail("Tab does not reach it")


def ask(site, path, body=None, **headers):
    with closing(http.client.HTTPConnection(site.netloc, timeout=60)) as connection:
        form = {"Content-Type": "application/x-www-form-urlencoded"}
        connection.request("GET" if body is None else "POST", path, body, {**form, **headers})
        response = connection.getresponse()
        response.text = response.read().decode()
        return response


def test_only_the_page_itself_with_this_launchs_token_gets_in(repo, site):
    fact = save(repo, "Prices are in cents.")
    forget, own = f"/forget?{site.query}", f"http://{site.netloc}"
    with launched(repo) as other_launch:
        refused = [
            ask(site, "/"),
            ask(site, "/activity?token=%C3%A9"),
            ask(site, f"/?{other_launch.query}"),
            ask(site, f"/?{site.query}", Host=f"shop.example:{site.port}"),
            ask(site, f"/?{site.query}", Origin="http://shop.example"),
            ask(site, "/forget", f"id={fact.id}", Origin=own),
            ask(site, forget, f"id={fact.id}"),
            ask(site, forget, f"id={fact.id}", Origin=f"http://{other_launch.netloc}"),
        ]
    assert [response.status for response in refused] == [403] * len(refused)
    assert ask(site, f"{forget}&id={fact.id}").status == 405
    assert ask(site, forget, "", Origin=own, **{"Content-Length": "70000"}).status == 413
    shown = ask(site, f"/?{site.query}")
    assert site.hostname == "127.0.0.1" and fact.text in shown.text
    assert "default-src 'none'; script-src 'self'" in shown.headers["Content-Security-Policy"]


def test_bad_input_gets_an_explanation(repo, site):
    for path, status, advice in [
        ("/memory?id=ffff", 404, "No memory"),
        ("/memories?kind=<b>", 400, "&lt;b&gt;"),
        ("/memories?page=-1", 400, "must be a number"),
        ("/history?since=<b>", 400, "&lt;b&gt;"),
        ("/branches?branch=missing", 404, "no branch named"),
    ]:
        response = ask(site, f"{path}&{site.query}")
        assert response.status == status and advice in response.text
    taken = repo.run("ui", "--port", site.port)
    assert taken.returncode == 1 and "Leave out --port" in taken.stderr


def test_a_lesson_appears_live_with_its_evidence_the_brief_and_the_chart(repo, site, page):
    page.goto(site.geturl())
    expect(page.get_by_role("region", name="Activity")).to_contain_text("Nothing yet")
    unaided = repo.session()
    for session in (unaided, repo.session()):
        session.shell("pytest", 1, "ModuleNotFoundError: No module named 'yaml'")
        if session is unaided:  # a hint counts as followed only if it saves a call
            session.shell("cat requirements.txt", 0, "flask")
        session.shell("pip install pyyaml")
        session.shell("pytest", 0, "3 passed")
        repo.drain()
    page.get_by_role("region", name="Activity").get_by_role("link", name="pyyaml").click()
    expect(page.get_by_role("region", name="Evidence")).to_contain_text("worked 2 times")
    page.get_by_role("link", name="Overview").click()
    expect(page.get_by_role("region", name="The next session is told")).to_contain_text("pip install pyyaml")
    expect(page.get_by_role("img", name="1 given, 1 followed, 1 passed").locator("rect")).to_have_count(3)


def test_history_is_asked_read_through_and_forgotten(repo, home, site, page):
    session = repo.session("s-1")
    session.prompt("Pick a plugin language")
    session.edit("plugins.py", "lua", "wasm")
    session.stop("We drop Lua, because it leaks aardvarks.")
    session.prompt(SCRIPT)
    repo.drain()
    visit(page, site, "History")
    turns = page.get_by_role("list", name="Turns").get_by_role("listitem")
    expect(turns).to_have_count(2)
    page.get_by_role("searchbox").fill("why did we drop Lua?")
    page.keyboard.press("Enter")
    expect(turns.locator("mark")).to_have_text(["drop", "Lua"])
    expect(turns).to_contain_text(["claude --resume s-1"])
    page.get_by_role("link", name="aardvarks").click()
    expect(turns).to_contain_text(["Pick a plugin language", SCRIPT])
    turns.first.get_by_text("Forget").click()
    press(page, "Erase this turn", "Erased 1 turn")
    expect(turns).to_have_count(1)
    assert files_holding(home, "aardvark") == [] and page.evaluate("window.ran") is None
    turns.get_by_role("link").click()
    turns.get_by_text("Forget").click()
    press(page, "Erase the whole session", "Erased 1 turn")
    expect(turns).to_contain_text(["History is empty"])
    wordless = repo.session()
    wordless.shell("pytest", 0, "3 passed")
    repo.drain()
    page.reload()
    expect(turns.get_by_role("link")).to_have_text(["A turn with no prompt or reply"])


def test_stored_markup_stays_text_on_every_page(repo, site, page):
    repo.git("checkout", "-q", "-b", "<script>window.ran=1</script>")
    for wait in (30, 45):
        save(repo, f"`{SCRIPT}` The cart expires after {wait} minutes.")
    repo.session().prompt(SCRIPT)
    repo.drain()
    for name in ("Overview", "History", "Conflicts", "Branches", "Memories"):
        visit(page, site, name)
        expect(page.get_by_role("main")).to_contain_text(SCRIPT)
        expect(page.locator("body script, main img")).to_have_count(0)
    page.get_by_role("link", name="30 minutes").click()
    assert SCRIPT in page.locator("textarea").input_value()
    assert page.evaluate("window.ran") is None


def test_search_filter_and_edit_by_keyboard_alone_in_light_and_dark(repo, site, page):
    save(repo, "Refunds take three days.")
    repo.write({"docs/pay.md": "# Pay\nRefunds go back to the card.\n"})
    repo.cli("import", "docs")
    visit(page, site, "Memories")
    page.wait_for_load_state()
    page.keyboard.type("/refunds\n")
    expect(page.locator("mark")).to_have_text(["Refunds"] * 2)
    page.wait_for_load_state()
    page.keyboard.type("/")
    for key in ("Tab", "r", "e", "p", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("list", name="Results").get_by_role("link")).to_have_text(["Refunds take three days."])
    page.get_by_role("link", name="three days").press("Enter")
    page.get_by_text("Edit", exact=True).press("Enter")
    for key in ("Tab", "ControlOrMeta+a", *"Soon.", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("status")).to_contain_text("Saved")
    assert [memory["text"] for memory in repo.json("list", "--kind", "repo-fact")] == ["Soon."]
    light = page.locator("body").evaluate("body => getComputedStyle(body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).not_to_have_css("background-color", light)


def test_a_conflict_is_resolved_then_the_fact_is_shared_and_forgotten(repo, home, site, page):
    save(repo, "The zebrafish cart expires after 30 minutes.")
    save(repo, "The zebrafish cart expires after 45 minutes.")
    visit(page, site, "Conflicts")
    newer, older = (side.bounding_box() for side in page.locator(".side").all())
    assert newer["y"] == older["y"] and newer["x"] < older["x"]
    press(page, "No conflict", "Kept every side")
    save(repo, "The zebrafish cart expires after 50 minutes.")
    visit(page, site, "Conflicts")
    page.locator(".side", has_text="50 minutes").get_by_role("button").click()
    expect(page.get_by_role("main")).to_contain_text("Nothing on main disagrees")
    visit(page, site, "Memories")
    page.get_by_role("link", name="50 minutes").click()
    page.get_by_text("Share", exact=True).click()
    press(page, "Write the file", ".sapwood/team/")
    assert files_holding(repo.root / ".sapwood", "50 minutes")
    page.get_by_text("Forget", exact=True).click()
    press(page, "Erase for the whole team", "Erased 1 memory")
    assert files_holding(repo.root / ".sapwood", "zebrafish") + files_holding(home, "zebrafish") == []


def test_a_branch_is_compared_rolled_back_and_promoted(repo, site, page):
    repo.git("checkout", "-q", "-b", "fix/café")
    save(repo, "Prices are in cents.")
    repo.git("checkout", "-q", "main")
    visit(page, site, "Branches")
    page.get_by_role("navigation", name="Branch tree").get_by_role("link", name="fix/café").click()
    changes = page.get_by_role("region", name="fix/café against main").get_by_role("link")
    expect(changes).to_have_count(1)
    page.get_by_label("Checkpoint name").fill("before")
    press(page, "Make a checkpoint", "before")
    repo.cli("remember", "Orders ship on Mondays.", "--branch", "fix/café")
    page.reload()
    expect(changes).to_have_count(2)
    press(page, "Roll back to before", "Rolled back")
    press(page, "Promote into main", "1 added")
    assert [memory["text"] for memory in repo.json("list")] == ["Prices are in cents."]


def test_a_stale_form_says_so_and_changes_nothing(repo, site, page):
    save(repo, "Mail goes through Postmark.", "mail")
    save(repo, "Mail is sent by our own relay.", "mail")
    visit(page, site, "Conflicts")
    fact = save(repo, "Mail is printed and posted.", "mail")
    page.locator(".side", has_text="own relay").get_by_role("button").click()
    expect(page.get_by_role("alert")).to_contain_text("That conflict has changed")
    assert len(repo.json("conflicts")[0]["sides"]) == 3
    open_form(page, site, "printed", "Edit")
    page.get_by_label("New wording").fill("Mail goes by pigeon.")
    repo.cli("edit", fact.id, "Mail is switched off.")
    refused(page, "Save", "That memory has changed")
    expect(page.get_by_label("What you typed")).to_have_value("Mail goes by pigeon.")
    for form, button, text in [("Share", "Write the file", "Mail is slow."), ("Forget", "Erase it", "Mail is back.")]:
        open_form(page, site, "Mail is", form)
        repo.cli("edit", fact.id, text)
        refused(page, button, "has changed")
    assert texts(repo) == ["Mail is back."] and team_texts(repo) == []


@pytest.mark.parametrize("kept", ["30 minutes", "45 minutes"])
def test_a_fact_in_two_cards_is_settled_only_in_the_one_that_was_pressed(repo, site, page, kept):
    save(repo, "The cart expires after 45 minutes.")
    save(repo, "Carts live in Redis.", "cart")
    save(repo, "Carts live in the session.", "cart")
    save(repo, "The cart expires after 30 minutes.", "cart")
    visit(page, site, "Conflicts")
    expect(page.locator(".side", has_text="30 minutes")).to_have_count(2)
    page.locator("section", has_text="numbers differ").locator(".side", has_text=kept).get_by_role("button").click()
    expect(page.get_by_role("status")).to_contain_text("Kept")
    expect(page.get_by_role("heading", level=2)).to_contain_text(["several wordings"])
    expect(page.locator(".side")).to_contain_text(["in the session", "in Redis"])
    assert [text for text in texts(repo) if "expires" in text] == [f"The cart expires after {kept}."]


def test_a_shared_fact_that_loses_stays_out_and_its_file_can_be_updated(repo, site, page):
    repo.cli("share", save(repo, "The cart expires after 30 minutes.").id)
    save(repo, "The cart expires after 45 minutes.", "cart")
    visit(page, site, "Conflicts")
    page.locator(".side", has_text="45 minutes").get_by_role("button").click()
    expect(page.get_by_role("region", name="Outdated team file")).to_contain_text("30 minutes")
    assert "45 minutes" in next_brief(repo) and "30 minutes" not in next_brief(repo)
    press(page, "Update the file", "Commit it")
    assert team_texts(repo) == ["The cart expires after 45 minutes."]
    reword(page, site, "45 minutes", "The cart never expires.")
    expect(page.get_by_role("status")).to_contain_text("Teammates still get the old text")
    press(page, "Update the file", "Commit it")
    assert team_texts(repo) == texts(repo) == ["The cart never expires."]


def test_a_shared_file_that_leaves_a_branch_and_returns_is_told_again(repo):
    repo.git("checkout", "-q", "-b", "feat")
    repo.cli("share", save(repo, "Prices are in cents.").id)
    repo.git("checkout", "-q", "main")
    assert "cents" in next_brief(repo)
    repo.git("stash", "-q", "--include-untracked")
    assert "cents" not in next_brief(repo)
    repo.git("stash", "pop", "-q")
    assert "cents" in next_brief(repo)


def test_a_teammates_memory_is_corrected_and_not_offered_for_removal(repo, site, page):
    folder.write(repo.root, "prices.md", Card("0123456789abcdef", "Prices are in euros.", author="Ana", shared=1e9))
    assert "euros" in next_brief(repo)
    open_form(page, site, "euros", "Shared by a teammate")
    expect(page.get_by_role("button", name="the file")).to_have_count(0)
    reword(page, site, "euros", "Amounts are whole cents.")
    expect(page.get_by_role("region", name="Outdated team file")).to_contain_text("from Ana")
    assert "whole cents" in next_brief(repo) and "euros" not in next_brief(repo)
    assert team_texts(repo) == ["Prices are in euros."]
    press(page, "Put my words in their file", "prices.md")
    assert team_texts(repo) == ["Amounts are whole cents."] and next_brief(repo).count("whole cents") == 1


def test_sharing_is_refused_on_another_branch_and_warns_of_an_ignored_folder(repo, site, page):
    repo.commit({".gitignore": ".sapwood/\n"})
    repo.git("checkout", "-q", "-b", "feat")
    save(repo, "Prices are in cents.")
    repo.git("checkout", "-q", "main")
    visit(page, site, "Memories")
    page.locator("#branch").select_option("feat")
    page.get_by_role("button", name="View").click()
    expect(page.get_by_role("main")).to_contain_text("You chose feat, and changes land there. main is checked out")
    page.get_by_role("link", name="cents").click()
    page.get_by_text("Share", exact=True).click()
    refused(page, "Write the file", "feat is not checked out")
    assert team_texts(repo) == []
    repo.git("checkout", "-q", "feat")
    open_form(page, site, "cents", "Share")
    press(page, "Write the file", "Git ignores .sapwood/team")


def test_the_page_follows_the_checkout_until_a_branch_is_chosen(repo, site, page):
    repo.git("checkout", "-q", "-b", "feat")
    save(repo, "Prices are in cents.")
    visit(page, site, "Branches")
    press(page, "Make a checkpoint", "Made")
    repo.git("checkout", "-q", "main")
    refused(page, "Make a checkpoint", "showed feat, and main is checked out now")
    page.get_by_role("link", name="Branches").click()
    viewed, tree = page.locator("#branch option:checked"), page.get_by_role("navigation", name="Branch tree")
    expect(viewed).to_have_text("main (checked out)")
    expect(tree.get_by_role("link", name="checked out")).to_contain_text("main")
    tree.get_by_role("link", name="feat").click()
    press(page, "Make a checkpoint", "Made")
    expect(viewed).to_have_text("feat")
    page.get_by_role("link", name="Follow the checkout").click()
    expect(viewed).to_have_text("main (checked out)")
    page.get_by_role("link", name="Overview").click()
    expect(page.get_by_role("region", name="Activity")).to_be_visible()
    repo.git("checkout", "-q", "feat")
    expect(viewed).to_have_text("feat (checked out)")


def test_all_of_the_overview_is_live_and_a_hints_lesson_is_found_and_corrected_everywhere(repo, site, page):
    page.goto(site.geturl())
    expect(page.get_by_role("link", name="Fixes learned")).to_contain_text("0")
    error, fix = teach_lesson(repo)
    teach_lesson(repo)
    expect(page.get_by_role("link", name="Fixes learned")).to_contain_text("1")
    expect(page.get_by_role("region", name="The next session is told")).to_contain_text(fix)
    expect(page.get_by_role("region", name="Hints")).to_contain_text("1 given")
    repo.git("checkout", "-q", "-b", "feat")
    [lesson] = repo.json("list", "--kind", "failure-mode")
    visit(page, site, "Memories")
    page.get_by_role("searchbox").fill(f"[{lesson['id'][:8]}]")
    page.keyboard.press("Enter")
    expect(page.get_by_role("list", name="Results").get_by_role("link")).to_have_count(1)
    reword(page, site, fix, "Run `make client` first.")
    expect(page.get_by_role("status")).to_contain_text("for the whole project")
    repo.git("checkout", "-q", "main")
    assert "make client" in repo.session().shell("npm test", 1, error)


def test_a_form_that_is_sent_twice_acts_once_and_reports_truly(repo, site, page):
    save(repo, "Prices are in cents.")
    open_form(page, site, "cents", "Forget")
    form = page.locator("form", has_text="Erase it")
    first = ask(site, form.get_attribute("action"), "", Origin=f"http://{site.netloc}")
    assert "Erased 1 memory" in ask(site, first.headers["Location"]).text
    press(page, "Erase it", "Erased 1 memory")
    save(repo, "Orders ship on Mondays.")
    open_form(page, site, "Mondays", "Forget")
    page.get_by_role("button", name="Erase it").dblclick(delay=20)
    expect(page.get_by_role("status")).to_contain_text("Erased 1 memory")


def test_a_section_is_found_by_its_file_and_forgetting_names_its_twin(repo, site, page):
    twice = "# Ledger\nEntries are never rewritten.\n"
    repo.write({"docs/money/ledger.md": twice, "docs/copy.md": twice})
    repo.cli("import", "docs")
    for query in ("", "entries"):
        for path in ("ledger.md", "money", str(repo.root / "docs/money/ledger.md"), "docs/**/l*.md", "Ledger.md:1"):
            page.goto(f"http://{site.netloc}/memories?{site.query}&{urlencode({'q': query, 'path': path})}")
            expect(page.get_by_role("list", name="Results").locator(".meta")).to_contain_text(["money/ledger.md"])
            expect(page.get_by_role("list", name="Results").get_by_role("link")).to_have_count(1)
    page.get_by_role("link", name="rewritten").click()
    page.get_by_text("Forget", exact=True).click()
    expect(page.get_by_role("list", name="Goes with it")).to_contain_text("docs/copy.md")
    press(page, "Erase it", "Erased 2 memories")


def test_a_rollback_says_what_goes_and_stays_and_an_override_shows_the_old_text(repo, site, page):
    save(repo, "Mail goes through Postmark.", "mail")
    repo.git("checkout", "-q", "-b", "feat")
    repo.cli("branch", "checkpoint", "start")
    save(repo, "Mail is sent by our own relay.", "mail")
    save(repo, "Prices are in cents.")
    _, fix = teach_lesson(repo)
    visit(page, site, "Branches")
    expect(page.locator(".overridden del")).to_have_text("Mail goes through Postmark.")
    for heading, text in [("Goes", "cents"), ("Goes", "own relay"), ("Comes back", "Postmark"), ("Stays", fix)]:
        expect(page.get_by_role("list", name=heading)).to_contain_text(text)
    save(repo, "Orders ship on Mondays.")
    refused(page, "Roll back to start", "has changed")
    visit(page, site, "Branches")
    save(repo, "Refunds take three days.")
    refused(page, "Promote into main", "has changed")
    visit(page, site, "Branches")
    press(page, "Roll back to start", "Left as it is")
    assert texts(repo, "--kind", "repo-fact") == ["Mail goes through Postmark."]
    assert fix in texts(repo, "--kind", "failure-mode")[0]


def test_an_edit_raises_a_conflict_also_among_the_persons_own_memories(repo, site, page):
    repo.cli("remember", "--global", "Lines are at most 100 characters.")
    repo.cli("remember", "--global", "Answers are short.")
    reword(page, site, "Answers", "Lines are at most 80 characters.")
    expect(page.get_by_role("status")).to_contain_text("It disagrees")
    visit(page, site, "Conflicts")
    page.locator(".side", has_text="80").get_by_role("button").click()
    expect(page.get_by_role("main")).to_contain_text("Nothing on main disagrees")
    assert texts(repo, "--global") == ["Lines are at most 80 characters."]
    open_form(page, site, "80 characters", "Forget")
    press(page, "Erase it", "Erased 1 memory")


def test_a_suggestion_is_accepted_by_keyboard_alone_and_its_stops_are_shown(repo, site, page):
    repo.commit({"AGENTS.md": "- Never use npm, use pnpm.\n- Never edit generated/.\n"})
    page.goto(site.geturl())
    tab_to(page, page.get_by_role("link", name="Rules"))
    page.keyboard.press("Enter")
    suggested = page.get_by_role("region", name="Suggested").get_by_role("listitem")
    for text, button, notice in [("npm", "Accept", "It is your rule"), ("generated", "Drop", "Dropped")]:
        control = suggested.filter(has_text=text).get_by_role("button", name=button)
        expect(control).to_be_visible()
        tab_to(page, control)
        page.keyboard.press("Enter")
        expect(page.get_by_role("status")).to_contain_text(notice)
    expect(suggested).to_contain_text(["Nothing to decide"])
    session = repo.session()
    for number in range(5):
        assert "pnpm" in session.refusal(f"npm install a{number}") and not session.refusal(f"npm install a{number}")
    page.reload()
    expect(page.get_by_role("region", name="In force")).to_contain_text("5 stops, 5 overridden")
    press(page, "Wake its check", "It is your rule")
    assert "pnpm" in session.refusal("npm ci")


def test_a_suggestion_becomes_a_rule_everywhere_and_an_agents_record_becomes_the_users(repo, site, page):
    repo.commit({"AGENTS.md": "- Never use npm, use pnpm.\n"})
    with open_workspace(repo.root) as ws:
        remember(ws, "Always reply in Spanish.", None, None, None, time.time(), author=AGENT)
    visit(page, site, "Rules")
    press(page, "For all my projects", "for all your projects")
    assert texts(repo, "--global") == ["Never use npm, use pnpm."]
    expect(page.get_by_role("region", name="In force")).to_contain_text("a record until you accept it")
    tab_to(page, page.get_by_role("button", name="Make it my rule"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("for the whole project")
    assert [rule["is_users"] for rule in repo.json("rules")["rules"]] == [True, True]


def test_a_file_is_removed_when_its_memory_is_unshared_or_loses_to_a_teammates(repo, site, page):
    repo.cli("share", save(repo, "Orders ship on Mondays.").id, save(repo, "The cart expires after 30 minutes.").id)
    open_form(page, site, "Mondays", "Shared with the team")
    press(page, "Remove the file", "Removed")
    assert team_texts(repo) == ["The cart expires after 30 minutes."] and "Mondays" in next_brief(repo)
    folder.write(repo.root, "cart.md", Card("0123456789abcdef", "The cart expires after 45 minutes.", author="Ana"))
    next_brief(repo)
    visit(page, site, "Conflicts")
    page.locator(".side", has_text="45 minutes").get_by_role("button").click()
    expect(page.get_by_role("region", name="Outdated team file")).to_contain_text("30 minutes")
    assert "given up here" in repo.cli("team", "status")
    press(page, "Remove the file", "Removed")
    assert team_texts(repo) == ["The cart expires after 45 minutes."] and "30 minutes" not in next_brief(repo)


def test_a_teammates_file_that_loses_can_be_updated(repo, site, page):
    folder.write(repo.root, "cart.md", Card("0a23456789abcdef", "The cart expires after 45 minutes.", author="Ana"))
    next_brief(repo)
    assert [hit["id"] for hit in repo.json("search", "0a23")] == ["0a23456789abcdef"]
    assert "cart.md" in repo.run("resolve", save(repo, "The cart expires after 30 minutes.").id).stderr
    visit(page, site, "Conflicts")
    press(page, "Put my words in their file", "Commit it")
    assert team_texts(repo) == ["The cart expires after 30 minutes."] and "45 minutes" not in next_brief(repo)


def test_an_edit_that_the_checkout_overtook_leads_back_to_its_branch(repo, site, page):
    repo.git("checkout", "-q", "-b", "feat")
    fact = save(repo, "Prices are in cents.")
    open_form(page, site, "cents", "Edit")
    repo.git("checkout", "-q", "main")
    refused(page, "Save", "main is checked out now")
    page.get_by_role("link", name="as it is now").click()
    expect(page.get_by_role("region", name="Text")).to_have_text(fact.text)
    shared = repo.run("share", fact.id, "--branch", "feat")
    assert "feat is not checked out" in shared.stderr and team_texts(repo) == [fact.text]
