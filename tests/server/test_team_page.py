"""The inspector on a team's server, in real Chromium: with a real forge, and behind a TLS proxy."""

import json
import ssl

import httpx2
import pytest
from playwright.sync_api import expect

import stilltrue
from helpers import hooking
from helpers.browser import press
from helpers.common import NOTES
from helpers.gitea import eventually
from helpers.serving import running
from helpers.tls_proxy import proxying
from stilltrue.agents.hook.main import HookRun

pytest_plugins = ["helpers.forge", "helpers.teams"]
pytestmark = pytest.mark.xdist_group("gitea")


def sign_in(page, token, name):
    page.get_by_label("Token").fill(token)
    press(page, "Enter", name)


def test_signing_out_holds_for_every_tab_and_a_revoked_token_leaves_nothing(page, moved):
    stilltrue.open().garden()
    with running() as server:
        page.goto(server.url)
        sign_in(page, token := server.token("admin", name="annika"), "Check now")
        (tab := page.context.new_page()).goto(server.url)
        expect(tab.locator("header")).to_contain_text("annika")
        page.get_by_role("button", name="Sign out").click()
        for each in (tab, page):
            expect(each.locator("h1")).to_have_text("This page needs a token")
            assert each.evaluate("sessionStorage.length") == 0
        sign_in(page, token, "Check now")
        server.keyring.revoke("annika")
        press(page, "A", "The token is revoked")
        expect(page.locator("h1")).to_have_text("This page needs a token")
        expect(page.locator("#who, #waiting, #sign-out").filter(visible=True)).to_have_count(0)


def test_the_forge_follows_each_decision_and_its_undo(page, team, moved, machines, tmp_path):
    def pulls():
        return [pull["html_url"] for pull in team.gitea("GET", f"{team.path}/pulls?state=open")]

    def pushed():
        team.git(moved, "pull", "-q")
        return moved.read(NOTES)

    def expect_its_pull_request():
        [url] = pulls()
        expect(page.get_by_role("link", name="Pull request")).to_have_attribute("href", url)

    def undo():
        page.wait_for_timeout(3000)  # Gitea handles a branch's deletion later, and closes whatever is open on it then
        press(page, "u", "1 thing waits")

    before, store = moved.read(NOTES), machines.register(team.url)
    machines.night("worker", store)
    with running(graph=machines.database, home=tmp_path / "server") as server:
        page.goto(server.url)
        sign_in(page, server.token("admin", "acme"), "1 proposal")
        assert page.get_by_role("button", name="Check now").count() == 0
        press(page, "Q", "1 thing waits")
        expect_its_pull_request()
        press(page, "r", "Nothing waits for you")
        assert pulls() == []
        undo()
        expect_its_pull_request()
        press(page, "a", "Nothing waits for you")
        assert (pushed(), pulls()) == (before.replace("src/cart", "lib/cart"), [])
        undo()
        expect_its_pull_request()
        assert pushed() == before
        team.gitea("POST", f"{team.path}/branch_protections", rule_name="main")
        press(page, "a", "Nothing was merged")
        assert "git" not in page.locator(".toast").inner_text()
        merge = f"{team.path}/pulls/{pulls()[0].rpartition('/')[2]}/merge"
        eventually(lambda: team.gitea.http.post(merge, json={"Do": "squash"}).is_success)
        server.refresh()
        page.reload()
        expect(page.locator(".pane")).to_contain_text("It was decided elsewhere")
        assert page.locator(".pane button").count() == 0


def test_behind_a_tls_proxy_the_page_the_hook_and_mcp_all_work(page, repo, tmp_path, monkeypatch):
    repo.commit(hooking.CODE | {hooking.MEMORY: hooking.BILLING})
    repo.move("src/billing.py", "src/invoices.py")
    stilltrue.open().garden()
    certificate = tmp_path / "proxy.pem"
    with running() as server, proxying(server.url, certificate) as url:
        token = server.token("admin")
        page.context.new_cdp_session(page).send("Security.setIgnoreCertificateErrors", {"ignore": True})
        page.goto(f"{url}/")
        assert page.url == f"{url}/ui/"
        sign_in(page, token, "1 proposal")
        press(page, "Q", "1 thing waits")
        press(page, "a", "Nothing waits for you")
        assert "src/invoices.py" in repo.read(hooking.MEMORY)

        headers = {"Authorization": f"Bearer {token}", "Accept": "application/json, text/event-stream"}
        trusting = ssl.create_default_context(cafile=certificate)
        with httpx2.Client(base_url=url, headers=headers, verify=trusting, trust_env=False, timeout=60) as client:
            call = {"name": "recall", "arguments": {"query": hooking.PROMPT}}
            answer = client.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})
            [found] = answer.json()["result"]["structuredContent"]["results"]
            assert (found["path"], found["warnings"]) == ("billing.md", [])

        monkeypatch.setenv("STILLTRUE_RECALL_URL", url)
        monkeypatch.setenv("STILLTRUE_RECALL_TOKEN", token)
        (untrusting := HookRun(list(hooking.PATIENT), lambda: json.dumps(hooking.event()).encode())).work()
        assert "certificate" in "".join(untrusting.failures)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert hooking.MEMORY in hooking.context(hooking.event())
