"""The command as a whole: its report, its scopes, strikes, the user's last word, and bad input."""

import shutil
import subprocess

import pytest

import stilltrue
from helpers.checking import findings, memory_of, statuses
from helpers.common import Repository, contents, source, write


@pytest.fixture
def stale(repo):
    memory = "Parsing is in `src/old.py`.\n\nRoutes are in `src/web.py`; see also `dist/app.js`.\n"
    repo.commit({"AGENTS.md": memory, "src/old.py": source("old"), "src/web.py": source("web")})
    repo.move("src/web.py", "app/web.py", "Move the routes")
    return repo.commit({"src/old.py": None}, "Drop the parser")


def test_the_report_gives_drift_then_moves_then_what_was_not_checked(cli, stale):
    run = cli("verify")
    expected = ["Drift", f"{stale[:7]} Drop the parser", "AGENTS.md:1", "Parsing is in `src/old.py`.", "Moved"]
    expected += ["Move the routes", "AGENTS.md:3  src/web.py is now app/web.py", "1 could not be checked"]
    places = [run.out.index(text) for text in expected]
    assert (run.code, places) == (1, sorted(places))


def test_the_json_holds_the_promised_fields(cli, repo, stale):
    (memory,) = cli("verify", "--json").json["memories"]
    expected = {"store": str(repo.root / "AGENTS.md"), "path": "AGENTS.md", "status": "drift", "verdict": "STALE"}
    assert (expected | {"flagged": False}).items() <= memory.items()
    expected = {"text": "src/old.py", "line": 1, "kind": "path", "status": "missing", "confidence": "proven"}
    assert (expected | {"now": None, "commit": stale, "noted": False}).items() <= memory["references"][0].items()


def test_verify_changes_no_byte_and_an_unchanged_run_records_nothing(cli, repo, home, stale):
    (repo.root / "app/web.py").touch()  # a plain `git status` would now rewrite the index
    before = contents(repo.root)
    cli("verify"), cli("verify")
    (ledger,) = home.glob("state/stores/*/ledger")
    recorded = contents(ledger)
    cli("verify")
    assert (contents(repo.root), contents(ledger)) == (before, recorded)


def test_when_most_references_break_at_once_each_is_listed_under_one_cause(cli, repo):
    memories = {f"memory/{number}.md": f"See `src/m{number}.py`." for number in range(30)}
    repo.commit(memories | {f"src/m{number}.py": source(f"m{number}") for number in range(30)})
    repo.move("src", "lib", "Rename src")
    out = cli("verify", "--store", "memory").out
    assert (out.count("Rename src"), out.count("src/ is now lib/")) == (1, 1)
    assert all(out.count(f"{memory}:1") == 1 for memory in memories)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_how_a_file_was_saved_changes_nothing(repo, encoding, newline):
    text = "\n---\nname: café\n---\n\n- Parsing — all of it — is in `src/old.py`.\n".replace("\n", newline)
    repo.commit({"AGENTS.md": text.encode(encoding), "src/old.py": source("old")})
    repo.commit({"src/old.py": None})
    (finding,) = memory_of().findings
    assert (finding.text, finding.line, finding.confidence) == ("src/old.py", 6, "proven")


def test_two_runs_flag_and_only_the_finding_going_clears(repo, stale):
    assert [memory_of().flagged for _ in range(2)] == [False, True]
    repo.commit({"AGENTS.md": repo.read("AGENTS.md") + "\nMore.\n"})
    assert memory_of().flagged
    repo.commit({"src/old.py": source("old")})
    assert not memory_of().flagged


def test_a_feature_branch_or_uncommitted_work_warns_and_no_more(repo):
    repo.commit({"AGENTS.md": "See `src/a.py` and `src/b.py`.", "src/a.py": "a = 1", "src/b.py": "b = 1"})
    repo.write({"src/a.py": None})
    assert [(len(m.findings), m.flagged) for m in (memory_of(), memory_of())] == [(1, False)] * 2
    repo.git("switch", "-qc", "feature")
    repo.commit({"src/b.py": None})
    assert [(len(m.findings), m.flagged) for m in (memory_of(), memory_of())] == [(2, False)] * 2


def test_drift_on_the_default_branch_is_flagged_from_a_dirty_worktree(repo, stale):
    repo.write({"scratch.txt": "untracked"})
    assert [memory_of().flagged for _ in range(2)] == [False, True]


def test_an_uncommitted_mend_ends_no_strike_and_an_uncommitted_claim_earns_none(repo):
    repo.commit({"AGENTS.md": "See `src/a.py`.", "CLAUDE.md": "Be brief.", "src/a.py": "a = 1", "Makefile": "all:\n"})
    repo.commit({"src/a.py": None})
    memory_of()
    repo.write({"src/a.py": "a = 1", "CLAUDE.md": "Run `make seed`."})
    for _ in range(2):
        flagged = {memory.path: memory.flagged for memory in stilltrue.open().verify().memories}
    assert flagged == {"AGENTS.md": True, "CLAUDE.md": False}


def test_uncommitted_work_that_worsens_a_committed_move_earns_no_strike(repo):
    repo.commit({"AGENTS.md": "See `src/a.py`.", "src/a.py": source("a"), "src/b.py": "b = 1"})
    repo.move("src/a.py", "src/c.py")
    repo.write({"src/c.py": None})
    assert [memory_of().flagged for _ in range(2)] == [False, False]


def test_a_dry_run_records_no_strike(cli, stale):
    cli("verify", "--dry-run"), cli("verify", "--dry-run")
    assert not memory_of().flagged


def test_a_dismissal_clears_the_flag_and_lasts_until_its_sentence_changes(cli, repo, stale):
    memory_of(), memory_of()
    assert cli("dismiss", "AGENTS.md", "src/old.py", "--reason", "it comes back in May").code == 0
    repo.commit({"AGENTS.md": "# Notes\n\n- Parsing is in\n  `src/old.py`.\n"})
    memory = memory_of()
    assert (memory.flagged, memory.findings, memory.references[0].reason) == (
        False,
        [],
        "dismissed: it comes back in May",
    )
    repo.commit({"AGENTS.md": "Lexing is in `src/old.py`.\n"})
    assert list(findings()) == ["src/old.py"]


def test_dismissing_what_is_no_finding_lists_those_that_are(cli, stale):
    run = cli("dismiss", "AGENTS.md", "src/other.py", "--reason", "x")
    assert run.code == 2
    assert "src/old.py (line 1)" in run.err


@pytest.mark.parametrize(
    ("files", "left"),
    [
        ({"stilltrue.toml": 'ignore = ["src/old.*"]'}, ["src/web.py"]),
        ({"stilltrue.toml": 'ignore = ["AGENTS.md"]'}, []),
        ({"AGENTS.md": "`src/old.py` <!-- stilltrue: ignore -->\n\n`src/web.py`"}, ["src/web.py"]),
        ({"AGENTS.md": "<!-- stilltrue: ignore -->\nSee\n`src/old.py`\n\n`src/web.py`"}, ["src/web.py"]),
        ({"AGENTS.md": "<!-- stilltrue: ignore -->\n- a\n- `src/old.py`\n\n`src/web.py`"}, ["src/web.py"]),
        ({"AGENTS.md": "`src/old.py`\n\n`src/web.py`\n\n<!-- stilltrue: ignore-file -->"}, []),
    ],
)
def test_a_team_can_ignore_findings(repo, stale, files, left):
    repo.commit(files)
    assert list(findings()) == left


def test_explain_gives_each_reference_its_anchor_and_its_reason(cli, repo, stale):
    first = repo.git("rev-list", "--max-parents=0", "HEAD")[:7]
    out = cli("explain", "AGENTS.md").out
    assert f"broken by {stale[:7]} Drop the parser; first written in {first} (2025-01-02)" in out
    assert "ignored or generated" in out


def test_each_memory_is_checked_in_its_own_scope_and_elsewhere_is_not_found(repo, tmp_path):
    web = Repository(tmp_path / "web")
    web.commit({"src/page.ts": "x"})
    memories = {"a": "", "b": "---\nscope: web\n---\n", "c": "---\nscope: mobile\n---\n"}
    repo.commit({f"memory/{name}.md": f"{head}See `src/page.ts`." for name, head in memories.items()})
    report = stilltrue.open("memory", evidence={"api": repo.root, "web": web.root}).verify()
    seen = [(memory.status, memory.references[0].status) for memory in report.memories]
    assert seen == [("uncheckable", "elsewhere"), ("ok", "ok"), ("uncheckable", "uncheckable")]
    assert report.memories[2].references[0].reason == "scope mobile is unreachable"


def test_a_subfolder_or_a_plain_folder_can_be_the_evidence(repo, tmp_path):
    repo.commit({"AGENTS.md": "See `src/a.py`.", "api/src/a.py": source("a")})
    repo.move("api/src/a.py", "api/lib/a.py")
    assert findings(evidence="api") == {"src/a.py": ("moved", "proven", "lib/a.py")}
    assert statuses(evidence=write(tmp_path / "plain", {"src/a.py": "a"})) == {"src/a.py": "ok"}


def test_a_check_that_cannot_run_says_why(cli, repo, tmp_path):
    loose = write(tmp_path / "loose", {"a.md": "See `a.py`."})
    write(repo.root, {"empty/readme.txt": "x"})
    for arguments, cause in [
        ((), "no memories in"),
        (("--store", "empty"), "a memory is a .md or .mdc file"),
        (("--store", "nowhere"), "does not exist"),
        (("--store", loose), "add --evidence"),
        (("--store", loose, "--evidence", "nowhere"), "is not a folder"),
    ]:
        run = cli("verify", *arguments)
        assert (run.code, run.out, cause in run.err) == (3, "", True), run.err


def test_a_report_that_checked_nothing_says_so_and_a_bad_file_stops_nothing(cli, repo):
    repo.commit({"memory/a.md": "Be kind.", "memory/b.md": b"\x89PNG\0\0\1\2\3", "memory/c.md": "x" * 2_000_000})
    out = cli("verify", "--store", "memory").out
    assert all(text in out for text in ("no clean bill of health", "b.md is binary", "c.md is over the limit"))


def test_a_shallow_clone_says_what_it_cannot_prove(cli, repo, tmp_path, monkeypatch, stale):
    repo.git("clone", "-q", "--depth=1", f"file://{repo.root}", str(tmp_path / "shallow"))
    monkeypatch.chdir(tmp_path / "shallow")
    assert "git fetch --unshallow" in cli("verify").out
    assert all(confidence == "likely" for _, confidence, _ in findings().values())
    assert "git fetch --unshallow" in cli("verify", "--base", "HEAD~1").err


def test_a_clone_that_lacks_old_blobs_is_still_checked(repo, tmp_path, monkeypatch, stale):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", "--filter=blob:none", f"file://{repo.root}", str(tmp_path / "partial"))
    shutil.rmtree(repo.root)
    monkeypatch.chdir(tmp_path / "partial")
    assert findings() == {"src/old.py": ("missing", "proven", None), "src/web.py": ("moved", "proven", "app/web.py")}


def test_the_number_of_git_processes_does_not_grow_with_the_references(repo, monkeypatch):
    started, popen = [], subprocess.Popen

    def processes_for(count):
        memory = "\n\n".join(f"`m{n}_step_1` is in `src/m{n}.py`, or `src/no{n}.py`." for n in range(count))
        repo.commit({"AGENTS.md": memory} | {f"src/m{n}.py": source(f"m{n}") for n in range(count)})
        repo.commit({f"src/m{n}.py": None for n in range(1, count)})
        memory_of()
        with monkeypatch.context() as patch:
            patch.setattr(subprocess, "Popen", lambda *args, **options: started.append(args) or popen(*args, **options))
            started.clear()
            assert len(memory_of().findings) >= count
        return len(started)

    assert processes_for(3) == processes_for(40)


def test_a_secret_in_a_sentence_is_not_printed(cli, repo):
    secret = "ghp_" + "a1B2" * 9
    repo.commit({"AGENTS.md": f"`src/old.py` logs in with {secret}\x1b[2J.", "src/old.py": "x = 1"})
    repo.commit({"src/old.py": None})
    out = cli("verify").out
    assert "[redacted]" in out
    assert secret not in out + cli("verify", "--json").out
    assert "\x1b" not in out


@pytest.mark.parametrize(("theirs", "status"), [("page", "elsewhere"), ("unrelated", "missing")])
def test_a_deleted_file_is_elsewhere_only_if_it_went_there(repo, tmp_path, theirs, status):
    web = Repository(tmp_path / "web")
    web.commit({"src/index.py": source(theirs).replace("value", theirs)})
    repo.commit({"AGENTS.md": "See `src/index.py`.", "src/index.py": source("page").replace("value", "page")})
    repo.commit({"src/index.py": None})
    assert statuses(evidence={"api": repo.root, "web": web.root}) == {"src/index.py": status}
